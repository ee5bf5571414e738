const WIDEST_MATRIX = 40; // classes
const NO_CLASS = "(none)";

const report = JSON.parse(byId("data").textContent);
const percent = (share) => (100 * share).toFixed(1);
const withInterval = (score) => `${percent(score.f1)} (${score.f1_interval.map(percent).join("–")})`;

function showScores() {
  const cells = (score) => [percent(score.precision), percent(score.recall), withInterval(score)];
  const counts = (score) => [score.right, score.predicted, score.gold].map(whole);
  const headings = ["", "Precision", "Recall", "F1", "Macro F1", "Right", "Predicted", "Gold"];
  byId("scores").append(element("thead", row(headings, "th")));
  for (const name of report.measures) {
    const score = report.scores[name];
    const toggle = element("details", element("summary", name.replace("_", ", ")));
    toggle.open = name === report.measures[0];
    const labels = Object.entries(score.labels).map(([label, one]) => row([label, ...cells(one), "", ...counts(one)]));
    const total = row([toggle, ...cells(score), withInterval(score.macro), ...counts(score)]);
    byId("scores").append(element("tbody", total, ...labels));
  }
}

function showUnasked() {
  const rows = report.scores.unasked.map(({ kind, label, count }) => row([label, kind, whole(count)]));
  byId("unasked").append(table(["Label", "Kind", "Count"], rows));
  byId("unasked").hidden = !rows.length;
}

function drawCurve({ kind, label, points }) {
  const x = (recall) => 45 + 260 * recall;
  const y = (precision) => 270 - 260 * precision;
  const chart = shape("svg", { viewBox: "0 0 320 310", role: "img", "aria-label": `Precision by recall: ${kind}` });
  for (const tick of [0, 0.25, 0.5, 0.75, 1]) {
    chart.append(
      shape("line", { x1: x(0), x2: x(1), y1: y(tick), y2: y(tick) }),
      shape("line", { x1: x(tick), x2: x(tick), y1: y(0), y2: y(1) }),
      shape("text", { x: x(tick), y: 285 }, 100 * tick),
      shape("text", { x: 32, y: y(tick) + 4 }, 100 * tick),
    );
  }
  chart.append(
    shape("text", { x: x(0.5), y: 303 }, "Recall"),
    shape("text", { transform: `translate(12 ${y(0.5)}) rotate(-90)` }, "Precision"),
  );
  // With no right answer there is no precision to plot.
  const dots = points.map((point, index) => [...point, report.thresholds[index]]).filter(([, recall]) => recall > 0);
  chart.append(shape("polyline", { points: dots.map(([precision, recall]) => `${x(recall)},${y(precision)}`).join(" ") }));
  for (const [precision, recall, threshold] of dots) {
    const hint = `Threshold ${threshold}: precision ${percent(precision)}, recall ${percent(recall)}`;
    chart.append(shape("circle", { cx: x(recall), cy: y(precision), r: 2.5 }, shape("title", {}, hint)));
  }
  const now = label === null ? report.scores[kind] : report.scores[kind].labels[label];
  chart.append(shape("circle", { class: "now", cx: x(now.recall), cy: y(now.precision), r: 6 }));
  return chart;
}

function showCurves() {
  for (const kind of report.measures) {
    const curves = report.curves.filter((curve) => curve.kind === kind);
    if (!curves.length) continue;
    curves.sort((left, right) => (left.label ?? "").localeCompare(right.label ?? ""));
    const choice = element("select", ...curves.map(({ label }) => element("option", label ?? "All labels")));
    const figure = element("figure", element("label", `${kind} `, choice), drawCurve(curves[0]));
    choice.onchange = () => figure.lastChild.replaceWith(drawCurve(curves[choice.selectedIndex]));
    byId("curves").append(figure);
  }
}

function confusionMatrix(options, confusion) {
  const key = (gold, predicted) => JSON.stringify([gold, predicted]);
  const counts = new Map(confusion.map(({ gold, predicted, count }) => [key(gold, predicted), count]));
  const sides = [...options, null];
  const rows = sides.map((gold) => {
    const line = sides.map((predicted) => counts.get(key(gold, predicted)) ?? 0);
    const total = line.reduce((sum, count) => sum + count);
    const made = row([gold ?? NO_CLASS, ...line.map((count) => (count ? whole(count) : "·"))]);
    line.forEach((count, index) => {
      const hue = sides[index] === gold ? "11 98 196" : "214 90 20";
      if (count) made.children[index + 1].style.background = `rgb(${hue} / ${0.08 + (0.45 * count) / total})`;
    });
    return made;
  });
  const matrix = table(["Gold ↓ Predicted →", ...options, NO_CLASS], rows);
  matrix.classList.add("confusion");
  return matrix;
}

function showClasses() {
  for (const { path, accuracy, count, classes, confusion } of report.scores.classes) {
    const rows = Object.entries(classes).map(([option, one]) =>
      row([option, ...[one.precision, one.recall, one.f1].map(percent), whole(one.gold)]),
    );
    const mistakes = (option) => classes[option].gold + classes[option].predicted - 2 * classes[option].right;
    const options = Object.keys(classes);
    const worst = options.length > WIDEST_MATRIX && options.sort((left, right) => mistakes(right) - mistakes(left));
    byId("classes").append(
      element("h3", `${path.join(" > ")}: accuracy ${percent(accuracy)} of ${whole(count)}`),
      table(["", "Precision", "Recall", "F1", "Gold"], rows),
      worst ? element("p", `The ${WIDEST_MATRIX} classes with the most errors:`) : "",
      confusionMatrix(options.slice(0, WIDEST_MATRIX), confusion),
    );
    byId("classes").hidden = false;
  }
}

function errorCard(error) {
  const facts = [
    element("b", error.cause + (error.detail && `: ${error.detail}`)),
    element("span", `${error.kind}: ${error.labels.join(" → ")}`),
    ...["subject", "gold", "predicted"].filter((part) => error[part]).map((part) => element("span", `${part} “${error[part]}”`)),
  ];
  return element("article", element("header", ...facts), highlight(error.text, error.marks));
}

function showErrors() {
  const [label, cause] = ["label", "cause"].map(byId);
  label.onchange = cause.onchange = () => {
    const matching = report.errors.filter(
      (error) => (!label.value || error.labels.includes(label.value)) && (!cause.value || error.cause === cause.value),
    );
    showCards(byId("errors"), matching, errorCard);
  };
  fillFilter(label, "All labels", report.errors.flatMap((error) => error.labels));
  fillFilter(cause, "All causes", report.errors.map((error) => error.cause));
  label.onchange();
}

document.title = byId("title").textContent = report.title;
byId("heading").textContent = report.heading;
showScores();
showUnasked();
showCurves();
showClasses();
showErrors();
