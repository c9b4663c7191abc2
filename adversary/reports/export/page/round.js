// What happened in one round, and the state after it.
const MOST_TERMS = 8;

function showRound(run, index) {
  const frame = run.frames[index], sign = (mark) => (mark.startsWith("+") ? "positive" : "negative");
  const isQuery = frame.marks.includes("query"), isFalse = frame.label?.endsWith("!");
  const label = frame.number && sign(frame.label) + (isFalse ? ", though the target says otherwise" : "");
  const isChance = !"+−?".includes(frame.prediction);
  const said = isChance ? `positive with probability ${frame.prediction}` : sign(frame.prediction) + (frame.marks.includes("mistake") ? `: a ${frame.kind}` : "");
  const played = !frame.number ? [] : [
    [isQuery ? "query" : "example", openable(frame.example)],
    ...(isQuery ? [] : [["prediction", said]]),
    [isQuery ? "answer" : "label", label],
    ...(frame.loss === null ? [] : [["loss", brief(frame.loss)]]),
    ["change", openable(frame.changes)],
  ];
  find("#badges").replaceChildren(...(frame.number ? frame.marks.map(badge) : ["The start: no example has been shown yet."]));
  fill(find("#round"), [
    ...(frame.target === null ? [] : [[frame.marks.includes("shift") ? "new target" : "target", frame.target]]),
    ...played,
    [`${run.count} so far`, brief(frame.total)],
    ...(frame.potential ? [["potential", frame.potential]] : []),
  ]);
  const findings = run.findings.filter((finding) => finding.round === frame.number);
  find("#verdicts").replaceChildren(...findings.map((finding) => make("p", "broken", `Refutes “${finding.claim}”. ${finding.detail}`)));
  find("#invariants").replaceChildren(...Object.entries(frame.invariants).map(([name, holds]) =>
    make("div", holds ? "holds" : "broken", `${holds ? "✓" : "✗"} ${name}`)));
  fill(find("#state"), frame.state);
  find("#gap").textContent = frame.gap?.busy
    ? `The page leaves out the ${plural(frame.gap.rounds, "round")} before this one, with ${plural(frame.gap.mistakes, "mistake")}.` : "";
  showGauge(frame.compared);
  showClauses(run, index);
}

// The terms of a sum, as they were before the update, and which attribute each position stands for.
function termLines({ terms, total }) {
  const added = (parts) => parts.join(" + ").replaceAll("+ -", "− ");
  const cut = (parts, join) => openable(parts.length > MOST_TERMS
    ? [`${join(parts.slice(0, MOST_TERMS / 2))} and ${parts.length - MOST_TERMS / 2} more`, join(parts)] : [join(parts)]);
  if (total === null) return [];
  if (!terms.length) return [make("p", "", "No attribute is on, so nothing is added.")];
  const places = terms.filter(([, , attribute]) => attribute).map(([name, , attribute]) => `${attribute} is ${name}`);
  return [
    make("p", "", "Before the update:"),
    make("div", "code", cut(terms.map(([name]) => name), added)),
    make("div", "code", cut(terms.map(([, value]) => value), (values) => `= ${added(values)}`)),
    ...(terms.length > 1 ? [make("div", "code", `= ${total}`)] : []),
    ...(places.length ? [make("div", "faint", cut(places, (parts) => parts.join(", ")))] : []),
  ];
}

function showGauge(compared) {
  find("#gauge").hidden = !compared;
  if (!compared) return;
  const bar = find("#gauge .bar"), [sum, threshold] = compared.sizes;
  find("#source").textContent = compared.source;
  find("#terms").replaceChildren(...termLines(compared));
  find("#caption").textContent = compared.caption;
  const low = 1.15 * Math.min(0, sum, threshold), high = 1.15 * Math.max(0, sum, threshold);
  const percent = (value) => (high > low ? (100 * (value - low)) / (high - low) : 50);
  Object.assign(bar.firstChild.style, { left: `${percent(Math.min(0, sum))}%`, right: `${100 - percent(Math.max(0, sum))}%` });
  bar.lastChild.style.left = `${percent(threshold)}%`;
}

// The round in which a clause was last added, or undefined if that may be one that the page leaves out.
function roundOfGrowth(run, text, index) {
  const isNew = (view) => view.chips.some((chip) => chip.status === "new" && chip.text === text);
  const last = run.frames.findLastIndex((frame, place) => place <= index && (isNew(run.clauses.views[place]) || frame.gap?.busy));
  return last < 0 ? 0 : isNew(run.clauses.views[last]) ? run.frames[last].number : undefined;
}

function showClauses(run, index) {
  const { clauses } = run;
  find("#clauses").hidden = !clauses;
  if (!clauses) return;
  const { chips, leftOut, targets } = clauses.views[index];
  const origin = (chip) => make("span", "faint", chip.parent === null ? " (added whole)" : ` grew from ${chip.parent}`);
  const seed = (text) => {
    const round = roundOfGrowth(run, text, index);
    return round === undefined ? `★ ${text}` : Object.assign(link(`★ ${text}`, run.name, round), { title: `It grew in round ${round}` });
  };
  const drawn = (chip) => make("span", `chip ${chip.status}${chip.isSeed ? " seed" : ""}`, chip.isSeed ? seed(chip.text) : chip.text, ...(chip.status === "new" ? [origin(chip)] : []));
  const sizes = [...new Set(chips.map((chip) => chip.size))].sort((a, b) => a - b);
  const seeds = (own) => (own.length
    ? [make("span", "holds", " ✓ is seeded by "), ...own.map((text) => make("span", "chip seed", seed(text)))]
    : [make("span", "open", " has no seed")]);
  fill(find("#clauses dl"), [
    ...sizes.map((size) => [`size ${size}`, chips.filter((chip) => chip.size === size).map(drawn)]),
    ...(leftOut ? [["and", `${leftOut} more, which adversary show --step prints`]] : []),
    ...targets.map(([text, own]) => [clauses.isDual ? "in the target's negation" : "in the target", [make("span", "chip", text), ...seeds(own)]]),
  ]);
}
