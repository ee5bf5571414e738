const MOST_ARCS = 300; // more cannot be read; the table has them all
const MOST_UNDERLINES = 4;
const TRIGGER = /(trigger([ _]word)?|触发词)$/i;
const HUES = [212, 24, 145, 285, 345, 182, 45, 250, 95, 315, 5, 198];

const hues = new Map();

/** A label keeps its colours for as long as the page is open. */
function colours(label) {
  if (!hues.has(label)) hues.set(label, HUES[hues.size % HUES.length] + 11 * Math.floor(hues.size / HUES.length));
  return { ink: `hsl(${hues.get(label)} 70% 33%)`, wash: `hsl(${hues.get(label)} 85% 92%)` };
}

function tint(node, label) {
  for (const [name, colour] of Object.entries(colours(label))) node.style.setProperty(`--${name}`, colour);
  return node;
}

/** Every answer of a result, parents first, each with its `label` and its `parent`. */
function* answersOf(result, parent = null) {
  for (const [wording, answers] of Object.entries(result)) {
    for (const { relations = {}, ...fields } of answers) {
      const label = "start" in fields ? wording : wording.replace(/\s*[\[［][^\[［]*$/, "") || "class";
      const answer = { ...fields, label, parent };
      yield answer;
      yield* answersOf(relations, answer);
    }
  }
}

const placeOf = (answer) => `${answer.start} ${answer.end}`;
const byPlace = (left, right) => (left.start ?? Infinity) - (right.start ?? Infinity) || 0; // a class comes last
const isRule = (answer) => answer.source === "rule";
const isEvent = (answer) => TRIGGER.test(answer.label);
const certainty = (answer) => (isRule(answer) ? "rule" : answer.probability.toFixed(2));
const chip = (label) => tint(element("span.chip", label), label);

/** One mark for each span and label. A relation's object needs no tag: it is an entity, or its arc names it. */
function marksOf(spans, arrowed) {
  const marks = new Map();
  const entities = new Set(spans.filter((span) => !span.parent).map(placeOf));
  for (const span of spans) {
    if (arrowed.has(span) && entities.has(placeOf(span))) continue;
    const label = arrowed.has(span) ? "" : span.label + (isRule(span) ? " · rule" : "");
    const { start, end } = span;
    const style = isRule(span) ? "rule" : "model";
    marks.set(`${placeOf(span)} ${span.label}`, { start, end, label, style, span, from: start, to: end });
  }
  return [...marks.values()].sort((left, right) => right.start - left.start); // an inner tag comes first
}

/** The shortest mark colours a piece, and each mark has an underline of its own, so that nesting shows. */
function paint(node, over, tagged) {
  const named = tagged ? [tagged] : over.sort((left, right) => left.lane - right.lane);
  tint(node, named[0].span.label);
  node.title = named.map(({ span }) => `${span.label}: ${certainty(span)}`).join("\n");
  const lines = over.filter((mark) => mark.lane < MOST_UNDERLINES).map((mark) => {
    const { ink } = colours(mark.span.label);
    return `linear-gradient(${ink}, ${ink}) 0 calc(100% - ${3 * (MOST_UNDERLINES - 1 - mark.lane)}px) / 100% 2px no-repeat`;
  });
  const wash = `linear-gradient(var(--wash), var(--wash)) 0 0 / 100% calc(100% - ${3 * MOST_UNDERLINES - 1}px) no-repeat`;
  node.style.background = [...lines, tagged ? "none" : wash].join(",");
}

function markedText(text, spans) {
  const linked = spans.filter((span) => span.parent && !isEvent(span.parent));
  const distinct = new Map(linked.map((span) => [`${placeOf(span.parent)} ${placeOf(span)} ${span.label}`, span]));
  const arrowed = distinct.size > MOST_ARCS ? [] : [...distinct.values()];
  const marks = marksOf(spans, new Set(arrowed.length ? linked : []));
  for (const cluster of overlapping(marks)) assignLanes(cluster);
  const firstPieces = new Map();
  const shown = highlight(text, marks, (node, over, tagged) => {
    paint(node, over, tagged);
    for (const mark of tagged ? [] : over) if (!firstPieces.has(mark.start)) firstPieces.set(mark.start, node);
  });
  const arcs = arrowed.map((span) => ({
    from: firstPieces.get(span.parent.start),
    to: firstPieces.get(span.start),
    label: span.label + (isRule(span) ? " · rule" : ""),
    ink: colours(span.label).ink,
  }));
  return arcs.length ? withArcs(shown, arcs) : shown;
}

function overlapping(marks) {
  const clusters = [];
  let reached = 0;
  for (const mark of [...marks].reverse()) {
    if (mark.start >= reached) clusters.push([]);
    clusters.at(-1).push(mark);
    reached = Math.max(reached, mark.end);
  }
  return clusters;
}

function answerTables(answers) {
  const triggers = answers.filter((answer) => isEvent(answer) && "start" in answer).sort(byPlace);
  const children = answers.filter(({ parent }) => parent).sort((left, right) => byPlace(left.parent, right.parent) || byPlace(left, right));
  const events = new Map(triggers.map((event) => [event, []]));
  const relations = [];
  for (const answer of children) {
    const cells = [chip(answer.label), answer.text, certainty(answer)];
    if (events.has(answer.parent)) events.get(answer.parent).push(row(cells));
    else relations.push(row([answer.parent.text, ...cells]));
  }
  const tables = element("div.tables");
  if (relations.length) {
    tables.append(element("div.relations", table(["Subject", "Relation", "Object", "Probability"], relations)));
  }
  for (const [event, rows] of events) {
    tables.append(element("div.event", table([chip(event.label), event.text, certainty(event)], rows)));
  }
  return tables;
}

/** A text and its result: classes, spans, an arc for each relation and a table for each event. */
function resultView(text, result) {
  const answers = [...answersOf(result)];
  const classes = answers
    .filter((answer) => !answer.parent && !("start" in answer))
    .map((answer) => element("span.choice", chip(answer.label), element("b", answer.text), element("small", certainty(answer))));
  return element(
    "div.result",
    element("div.choices", ...classes),
    markedText(text, answers.filter((answer) => "start" in answer)),
    answers.length ? answerTables(answers) : element("p.hint", "Nothing found."),
  );
}
