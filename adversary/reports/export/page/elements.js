// Making elements, and the marks that every part of the page uses for a kind of round.
const find = (selector) => document.querySelector(selector);

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function fill(list, pairs) {
  list.replaceChildren(...pairs.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", ...[value].flat())]));
}

// Text that was cut short opens to the whole of it.
const openable = ([short, whole]) => (whole === undefined ? short : make("details", "", make("summary", "", make("span", "", short)), whole));

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const extreme = (pick, values) => values.reduce((a, b) => pick(a, b), values[0] ?? 0);

const MARKS = {
  mistake: { symbol: "✗", name: "mistake", meaning: "The prediction was wrong or, if it is a probability, may have been." },
  correct: { symbol: "·", name: "correct", meaning: "The prediction was right." },
  "false-label": { symbol: "!", name: "false label", meaning: "The learner was shown the opposite of the target's label. This is not counted as a mistake." },
  noise: { symbol: "≈", name: "noise", meaning: "The label is not the target's, and the prediction is judged against it all the same." },
  shift: { symbol: "⇒", name: "shift", meaning: "Another target takes over, from this round on." },
  query: { symbol: "?", name: "query", meaning: "The learner asked for the label of an example of its own." },
  cycle: { symbol: "↻", name: "cycle", meaning: "These rounds lead back to the state before them, so they can repeat for ever." },
};

const badge = (mark) => make("span", `badge ${mark}`, `${MARKS[mark].symbol} ${MARKS[mark].name}`);

// A step of 1, 2 or 5 times a power of ten that cuts the span into at most this many parts.
function tickStep(span, parts) {
  const rough = Math.max(span / Math.max(parts, 1), 1), power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
}

// A count that is not whole is written to six digits.
const brief = (count) => (Number.isInteger(count) ? count : Number(count.toPrecision(6)));
