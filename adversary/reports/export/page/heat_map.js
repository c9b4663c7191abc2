// The weights as a heat map. Only a window of rows and rounds is drawn, so a step costs the same in a run of any length.
const ROWS_AT_ONCE = 24, NARROWEST_COLUMN = 14, WIDEST_COLUMN = 72;

// The colour of a number: on a logarithmic scale if none is negative, and otherwise on a linear one around 0.
function colourScale(rows) {
  const values = rows.flatMap((row) => row.changes).filter(([, , size]) => size !== null);
  const isSigned = values.some(([, , size]) => size < 0), used = isSigned ? values : values.filter(([, , size]) => size > 0);
  const [lowest, highest] = [-1, 1].map((sign) => used.reduce((a, b) => (sign * b[2] > sign * a[2] ? b : a), used[0] ?? [0, "0", 0]));
  const widest = Math.max(-lowest[2], highest[2]), span = Math.log(highest[2]) - Math.log(lowest[2]);
  const shorten = (size) => `${Number(size.toPrecision(3))}`, label = ([, text, size]) => (text.length < 9 ? text : shorten(size));
  const [from, , to] = find("#scale").children;
  from.textContent = isSigned ? shorten(-widest) : span ? label(lowest) : "";
  to.textContent = isSigned ? shorten(widest) : `${label(highest)} (${span ? "log scale; " : ""}0 is blank)`;
  return (size) => {
    if (!size) return "";
    const place = isSigned ? size / widest : span ? (2 * (Math.log(size) - Math.log(lowest[2]))) / span - 1 : 1;
    return `color-mix(in srgb, var(--${place < 0 ? "low" : "high"}) ${Math.round(12 + 88 * Math.abs(place))}%, transparent)`;
  };
}

function drawHeatMap(run, goTo) {
  find("#weights").hidden = !run.weights.length;
  if (!run.weights.length) return null;
  const { frames } = run, colour = colourScale(run.weights), strips = find("#strips");
  const cursor = make("div", "column now");
  const markRows = Array.from({ length: extreme(Math.max, [1, ...frames.map((frame) => frame.marks.length)]) }, (_, place) => place);
  let matching, rows, firstRow = 0, firstFrame = 0, columns, width, current = 0;

  const placed = (element, from, length) => {
    Object.assign(element.style, { left: `${(from - firstFrame) * width}px`, width: length ? `${length * width}px` : "" });
    return element;
  };

  const blankRows = (items) => items.map(() => make("div", "row"));

  function strip(row) {
    const end = firstFrame + columns;
    return make("div", "row", ...row.changes.flatMap(([start, text, size], place) => {
      const from = Math.max(start, firstFrame), to = Math.min(row.changes[place + 1]?.[0] ?? frames.length, end);
      if (from >= to) return [];
      const stretch = placed(make("span", "", 7.5 * text.length + 4 < (to - from) * width ? text : ""), from, to - from);
      stretch.style.background = colour(size);
      stretch.title = `${row.name}: ${text}`;
      return [stretch];
    }));
  }

  function drawColumns() {
    const indices = Array.from({ length: columns }, (_, offset) => firstFrame + offset);
    const every = tickStep(8 * `${run.length}`.length + 8, width);
    const axis = indices.filter((index) => index % every === 0).map((index) => placed(make("span", "", frames[index].number), index + 0.5));
    const marks = markRows.map((place) => make("div", "row axis", ...indices.flatMap((index) => {
      const mark = frames[index].marks[place];
      return mark ? [placed(make("span", mark, MARKS[mark].symbol), index + 0.5)] : [];
    })));
    const gaps = indices.filter((index) => frames[index].gap?.busy).map((index) => placed(make("div", "column gap"), index));
    const flags = run.flagged.filter((index) => indices.includes(index)).map((index) => placed(make("div", "column finding"), index, 1));
    strips.replaceChildren(make("div", "row axis", ...axis), ...marks, ...rows.map(strip), ...gaps, ...flags, cursor);
  }

  function drawRows() {
    const wanted = find("#filter").value.trim(), having = (test) => run.weights.filter((row) => row.members.some(test));
    const exact = having((member) => member === wanted);
    matching = exact.length ? exact : having((member) => member.includes(wanted));
    rows = matching.slice(firstRow, firstRow + ROWS_AT_ONCE);
    find("#pager").hidden = matching.length <= ROWS_AT_ONCE;
    find("#which-rows").textContent = `rows ${firstRow + 1}–${firstRow + rows.length} of ${matching.length}`;
    find("#earlier-rows").disabled = !firstRow;
    find("#later-rows").disabled = firstRow + rows.length >= matching.length;
    const list = (row) => { find("#members").textContent = row.members.join("  "); };
    find("#members").textContent = matching.length ? "" : `No row has that name. The first is ${run.weights[0].members[0]}.`;
    if (exact.length === 1 && exact[0].members.length > 1) list(exact[0]);
    const names = rows.map((row) => Object.assign(make("div", "row", row.name), { title: row.name, onclick: () => list(row) }));
    find("#names").replaceChildren(make("div", "row faint", "round"), ...blankRows(markRows), ...names);
    find("#values").replaceChildren(...blankRows(markRows), make("div", "row faint", "now"), ...blankRows(rows));
    fit();
  }

  function fit() {
    columns = Math.max(1, Math.min(frames.length, Math.floor(strips.clientWidth / NARROWEST_COLUMN)));
    width = Math.min(strips.clientWidth / columns, WIDEST_COLUMN);
    cursor.style.width = `${width}px`;
    follow(current, true);
  }

  function follow(index, mustDraw = false) {
    current = index;
    if (mustDraw || index < firstFrame || index >= firstFrame + columns) {
      firstFrame = Math.max(0, Math.min(index - (columns >> 1), frames.length - columns));
      drawColumns();
    }
    cursor.style.transform = `translateX(${(index - firstFrame) * width}px)`;
    rows.forEach((row, place) => {
      const cell = find("#values").children[place + 1 + markRows.length], [, text = "", size] = row.changes.findLast(([start]) => start <= index) ?? [];
      const shown = text.length > 6 && size !== null ? `≈${Number(size.toPrecision(2)).toExponential().replace("e+0", "")}` : text;
      if (cell.title !== text) Object.assign(cell, { textContent: shown, title: text });
    });
  }

  const turn = (step) => () => { firstRow = step ? firstRow + step : 0; drawRows(); };
  find("#filter").oninput = turn(0);
  find("#earlier-rows").onclick = turn(-ROWS_AT_ONCE);
  find("#later-rows").onclick = turn(ROWS_AT_ONCE);
  strips.onclick = (event) => goTo(firstFrame + Math.floor((event.clientX - strips.getBoundingClientRect().left) / width));
  drawRows();
  const goToChange = (index) => {
    const changesNow = (row) => index > 0 && row.changes.some(([start]) => start === index);
    const elsewhere = rows.some(changesNow) ? -1 : matching.findIndex(changesNow);
    if (elsewhere < 0) return follow(index);
    [current, firstRow] = [index, elsewhere - (elsewhere % ROWS_AT_ONCE)];
    drawRows();
  };
  return { follow: goToChange, fit };
}
