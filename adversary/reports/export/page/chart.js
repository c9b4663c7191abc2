// The count, the potential and the limit in each round. It is drawn in pixels, so that its text keeps its size.
function drawChart(run, goTo) {
  const chart = find("#chart"), { frames } = run, last = frames.length - 1;
  const draw = (tag, attributes, text = "") => {
    const element = document.createElementNS(chart.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return chart.appendChild(element);
  };
  chart.replaceChildren();
  find("#series").replaceChildren();

  const levels = frames.map((frame) => frame.level), hasLevels = levels.every((level) => typeof level === "number");
  const top = extreme(Math.max, [1, ...frames.map((frame) => frame.total), run.limit ?? 0, ...(hasLevels ? levels : [])]);
  const [left, right] = [42, chart.clientWidth - 22], spacing = (right - left) / Math.max(run.length, 1);
  const x = (index) => left + spacing * frames[index].number, y = (value) => 160 - (140 * Math.max(value, 0)) / top;

  for (let value = 0; value <= top; value += tickStep(top, 4)) {
    draw("line", { x1: left, x2: right, y1: y(value), y2: y(value), stroke: "var(--line)" });
    draw("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, value < 1e4 ? value : value.toExponential(0));
  }
  frames.forEach(({ gap }, index) => {
    if (gap?.busy) draw("rect", { x: x(index - 1), y: 16, width: x(index) - x(index - 1), height: 184, class: "gap" });
  });
  draw("text", { x: 0, y: 214 }, "round");
  for (let round = 0; round <= run.length; round += tickStep(run.length, (right - left) / 56)) {
    draw("text", { x: left + spacing * round, y: 214, "text-anchor": round ? "middle" : "start" }, round);
  }
  frames.forEach((frame, index) => frame.marks.forEach((mark, place) => {
    const level = 176 + (24 / Math.max(frame.marks.length, 2)) * place;
    if (spacing >= 11) draw("text", { x: x(index), y: level, class: mark, "text-anchor": "middle" }, MARKS[mark].symbol);
    else if (mark !== "correct") draw("rect", { x: x(index) - spacing / 2, y: level - 9, width: Math.max(spacing, 1), height: 8, class: mark });
  }));

  const stroke = (points, colour, dashes = "") =>
    draw("polyline", { points: points.join(" "), fill: "none", stroke: `var(--${colour})`, "stroke-width": 2, "stroke-dasharray": dashes });
  const name = (text, colour) => { find("#series").appendChild(make("span", "", text)).style.color = `var(--${colour})`; };
  // A series stays level through idle rounds that the page leaves out. Across other rounds that it leaves out, it is dotted.
  const series = (values, colour, title) => {
    const pieces = [[]];
    values.forEach((value, index) => {
      const point = `${x(index)},${y(value)}`, { gap } = frames[index];
      if (gap?.busy) {
        stroke([pieces.at(-1).at(-1), point], colour, "2 4");
        pieces.push([]);
      } else if (gap) pieces.at(-1).push(`${x(index) - spacing},${y(values[index - 1])}`);
      pieces.at(-1).push(point);
    });
    pieces.forEach((points) => stroke(points, colour));
    name(`━ ${title}`, colour);
  };
  series(frames.map((frame) => frame.total), "bad", run.count);
  if (hasLevels) series(levels, "accent", "potential");
  if (run.limit !== null) {
    stroke([`${left},${y(run.limit)}`, `${right},${y(run.limit)}`], "faint", "5 4");
    name(`╌ limit ${brief(run.limit)} (${run.limitOf})`, "faint");
  }
  const gaps = frames.flatMap(({ gap }) => (gap?.busy ? [gap] : [])), leftOut = (key) => gaps.reduce((sum, gap) => sum + gap[key], 0);
  if (gaps.length) name(`▒ ${plural(leftOut("rounds"), "round")} left out, with ${plural(leftOut("mistakes"), "mistake")}`, "faint");

  run.flagged.forEach((index, place) => {
    draw("circle", { cx: x(index), cy: y(frames[index].total), r: 6, fill: "none", stroke: "var(--bad)", "stroke-width": 2, class: "finding" });
    const anchor = x(index) > (left + right) / 2 ? "end" : "start";
    if (!place) draw("text", { x: x(index), y: 11, class: "mistake", "text-anchor": anchor }, `refuted in round ${frames[index].number}`);
  });
  chart.onclick = (event) => goTo(frameOf(run, Math.round((event.clientX - chart.getBoundingClientRect().left - left) / spacing)));

  const used = new Set(frames.flatMap((frame) => frame.marks));
  fill(find("#legend"), Object.keys(MARKS).filter((mark) => used.has(mark)).map((mark) => [badge(mark), mark === "cycle" ? run.cycle : MARKS[mark].meaning]));
  const cursor = draw("line", { y1: 16, y2: 164, stroke: "var(--ink)" });
  return (index) => ["x1", "x2"].forEach((end) => cursor.setAttribute(end, x(index)));
}
