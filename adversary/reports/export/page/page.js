// The header, the controls and the address, which holds the run and the round.
const data = JSON.parse(find("#data").textContent);
let run, current, followChart, heatMap, pendingAddress;

const runNamed = (name) => data.runs.find((each) => each.name === name) ?? data.runs[0];
const addressOf = (name, round) => `#${new URLSearchParams(name ? { run: name, round } : { round })}`;

// A link to a round also brings that round into view, which on a phone may be far above it.
function link(text, name, round) {
  const href = addressOf(name, round), onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    remember(href);
    followAddress();
    find("#this-round").scrollIntoView();
  };
  return Object.assign(make("a", "", text), { href, onclick });
}

const remember = (address) => location.hash === address || history.pushState(null, "", address);

// A long run leaves rounds out, and then the nearest earlier one stands in.
const frameOf = (someRun, round) => Math.max(0, someRun.frames.findLastIndex((frame) => frame.number <= round));

// Where a claim is refuted: in the run on the page if it is, and otherwise in its own counterexample.
function refutationOf(claim, preferred) {
  const within = (someRun) => someRun?.findings.find((finding) => finding.claim === claim.id);
  const home = within(preferred) ? preferred : runNamed(claim.run);
  return { home, finding: within(home) };
}

function showFindings() {
  const refuted = data.claims.filter((claim) => claim.run !== null), pointer = (claim) => {
    const { home, finding } = refutationOf(claim, run);
    return link(home === run ? `Go to round ${finding.round}` : "Open that run", home.name, finding.round);
  };
  const inThisRun = (claim) => refutationOf(claim, run).home === run;
  const lead = refuted.find((claim) => claim.id === (run.name || data.lead) && inThisRun(claim));
  find("#headline").textContent = lead ? refutationOf(lead, run).finding.headline : data.answer;
  find("#headline").className = lead ? "refuted" : "";
  find("#answer").textContent = lead ? data.answer : "";
  find("#findings").replaceChildren(...refuted.map((claim) => {
    const text = claim === lead ? `This run refutes “${claim.id}”` : inThisRun(claim)
      ? `${claim.id}: ${refutationOf(claim, run).finding.headline}` : `${claim.id} (${claim.statement}) is refuted by another run`;
    return make("p", claim.isErratum ? "faint" : "", `${text}${claim.isErratum ? ", as is known" : ""}. `, pointer(claim));
  }));
  find("#claims").hidden = !data.claims.length;
  find("#claims div").replaceChildren(
    ...data.claims.map((claim) => make("p", "",
      `${claim.id}: `, make("span", claim.verdict, claim.word), ...(claim.run === null ? [] : [inThisRun(claim) ? ". " : " by another run. ", pointer(claim)]),
      make("br", ""), make("span", "faint", claim.statement + (claim.limit && ` (allows ${claim.limit})`)))),
    ...data.claimNotes.map((note) => make("p", "faint", note)),
  );
}

function openRun(opened) {
  run = opened;
  run.flagged = [...new Set(run.findings.map((finding) => frameOf(run, finding.round)))];
  const last = run.frames.length - 1, isCut = last < run.length;
  find("#run").replaceChildren(
    run.name ? `Below is the counterexample to “${run.name}”: ${run.title}. ` : "",
    run.name ? link("Back to the main run", "", 0) : "",
    isCut ? ` This page has ${last} of the ${run.length} rounds: the first in which something happened, those of findings, the last mistake and the last round. adversary show prints them all.` : "",
  );
  find("#slider").max = last;
  find("#number").max = find("#length").textContent = run.length;
  find("#flags").replaceChildren(...run.flagged.map((index) => {
    const flag = Object.assign(make("span", "finding", "▼"), { title: `refuted in round ${run.frames[index].number}` });
    flag.style.left = `${(100 * index) / Math.max(last, 1)}%`;
    return flag;
  }));
  showFindings();
  [followChart, heatMap] = [drawChart(run, goTo), drawHeatMap(run, goTo)];
}

const isMistake = (frame) => frame.marks.includes("mistake");
const nextMistake = () => run.frames.findIndex((frame, index) => index > current && isMistake(frame));
const previousMistake = () => run.frames.findLastIndex((frame, index) => index < current && isMistake(frame));

function show(index) {
  current = Math.max(0, Math.min(run.frames.length - 1, index));
  find("#slider").value = current;
  find("#number").value = run.frames[current].number;
  find("#stand-in").textContent = "";
  find("#back").disabled = current === 0;
  find("#forward").disabled = current === run.frames.length - 1;
  find("#next-mistake").disabled = nextMistake() < 0;
  find("#previous-mistake").disabled = previousMistake() < 0;
  showRound(run, current);
  followChart(current);
  heatMap?.follow(current);
}

// A drag or a held key makes one entry in the history, once it rests. Browsers refuse a flood of them.
function goTo(index, isContinuous = false) {
  show(index);
  const address = addressOf(run.name, run.frames[current].number);
  clearTimeout(pendingAddress);
  if (isContinuous) pendingAddress = setTimeout(remember, 250, address);
  else remember(address);
}

function admitStandIn(round) {
  const shown = run.frames[current].number;
  if (shown < round && round < run.length) find("#stand-in").textContent = `Round ${round} is not on this page, so this is round ${shown}.`;
}

function goToRound(round) {
  const isStep = round === run.frames[current].number + 1; // the box's arrow must get across a gap
  goTo(isStep ? current + 1 : frameOf(run, round));
  admitStandIn(round);
}

function followAddress() {
  clearTimeout(pendingAddress);
  const asked = new URLSearchParams(location.hash.slice(1)), lead = data.claims.find((claim) => claim.id === data.lead);
  const opening = lead && !asked.has("round") && !asked.has("run") ? refutationOf(lead) : { home: runNamed(asked.get("run")) };
  if (opening.home !== run) openRun(opening.home);
  show(frameOf(run, opening.finding?.round ?? Number(asked.get("round"))));
  admitStandIn(Number(asked.get("round")));
}

document.title = find("#title").textContent = data.title;
fill(find("#facts"), data.facts);
find("#strategy").hidden = !data.strategy.length;
find("#strategy p").textContent = data.strategy[0] ?? "";
find("#strategy pre").textContent = data.strategy.slice(1).join("\n");
find("#notes").append(...data.notes.map((note) => make("p", "note", note)));
find("#slider").oninput = (event) => goTo(Number(event.target.value), true);
find("#slider").onchange = (event) => goTo(Number(event.target.value));
find("#number").onchange = (event) => goToRound(Number(event.target.value));
find("#back").onclick = () => goTo(current - 1);
find("#forward").onclick = () => goTo(current + 1);
find("#next-mistake").onclick = () => goTo(nextMistake());
find("#previous-mistake").onclick = () => goTo(previousMistake());
document.onkeydown = (event) => {
  const goal = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: run.frames.length - 1, n: nextMistake(), p: previousMistake() }[event.key];
  if (!(goal >= 0) || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("#number, #filter")) return;
  event.preventDefault();
  goTo(goal, event.repeat);
};
window.onhashchange = followAddress;
window.onresize = () => {
  followChart = drawChart(run, goTo);
  followChart(current);
  heatMap?.fit();
};
followAddress();
