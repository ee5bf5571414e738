const LANE = 17; // pixels between the arcs over one line of text
const GUTTER_LANES = 5;

/** Give each stretch {from, to} the lowest `lane` in which it meets no other, the short ones first. */
function assignLanes(stretches) {
  const lanes = [];
  for (const one of [...stretches].sort((left, right) => left.to - left.from - (right.to - right.from))) {
    one.lane = lanes.findIndex((lane) => lane.every((other) => other.to <= one.from || one.to <= other.from));
    if (one.lane < 0) one.lane = lanes.push([]) - 1;
    lanes[one.lane].push(one);
  }
}

/**
 * Labelled arrows over a highlighted text, drawn again whenever its lines wrap anew.
 *
 * Each arc is {from, to, label, ink}, and its ends are pieces of the text. One that joins two lines goes by the margin.
 */
function withArcs(highlighted, arcs) {
  const canvas = shape("svg", { class: "arcs", "aria-hidden": "true" });
  const box = element("div.arched", highlighted, canvas);
  // Raising an empty inline element makes room over its own line only, and moves no line break.
  const struts = new Map(arcs.flatMap((arc) => [arc.from, arc.to]).map((piece) => [piece, element("span")]));
  for (const [piece, strut] of struts) piece.prepend(strut);

  function place(piece) {
    const [origin, [first]] = [box.getBoundingClientRect(), piece.getClientRects()];
    return { left: first.left - origin.left, width: first.width, top: first.top - origin.top };
  }

  /** Where each arc meets its two pieces. Arcs that share a piece are spread along it. */
  function ends() {
    const pairs = arcs.map((arc) => [arc.from, arc.to].map((piece) => ({ piece, ...place(piece) })));
    const sharing = new Map([...struts.keys()].map((piece) => [piece, []]));
    for (const [one, other] of pairs.flatMap((pair) => [pair, [...pair].reverse()])) {
      // Nested arcs do not cross when the furthest on each side is given the foot nearest the middle.
      one.order = 1 / (other.left - one.left || 1);
      sharing.get(one.piece).push(one);
    }
    for (const feet of sharing.values()) {
      feet.sort((left, right) => left.order - right.order);
      feet.forEach((foot, index) => (foot.x = foot.left + (foot.width * (index + 1)) / (feet.length + 1)));
    }
    return pairs;
  }

  function draw(width) {
    const labels = arcs.map((arc) => shape("text", { fill: arc.ink }, arc.label));
    canvas.replaceChildren(...labels);
    const lines = new Map();
    const routes = ends().map(([start, end], index) => {
      const room = labels[index].getComputedTextLength() / 2 + 4;
      const run = (foot, x) => {
        const middle = Math.min(Math.max((foot.x + x) / 2, room), width - room);
        const [from, to] = [Math.min(foot.x - 4, x - 4, middle - room), Math.max(foot.x + 4, x + 4, middle + room)];
        const made = { foot, middle, from, to };
        const line = Math.round(foot.top);
        lines.set(line, [...(lines.get(line) ?? []), made]);
        return made;
      };
      if (Math.abs(start.top - end.top) < 1) return { start, end, runs: [run(end, start.x)] };
      const inset = 2 + 4 * (index % GUTTER_LANES);
      const margin = start.x + end.x < width ? inset : width - inset;
      return { start, end, margin, runs: [run(start, margin), run(end, margin)] };
    });

    for (const strut of struts.values()) strut.style.verticalAlign = "";
    for (const runs of lines.values()) {
      assignLanes(runs);
      const top = runs.reduce((highest, run) => (run.lane > highest.lane ? run : highest));
      struts.get(top.foot.piece).style.verticalAlign = `${LANE * (top.lane + 1) + 4}px`;
    }

    routes.forEach(({ start, end, margin, runs }, index) => {
      const [from, to] = [start, end].map((foot) => place(foot.piece).top - 1);
      const [leaving, arriving] = [from - LANE * (runs[0].lane + 1), to - LANE * (runs.at(-1).lane + 1)];
      const detour = margin === undefined ? [] : [[margin, leaving], [margin, arriving]];
      const corners = [[start.x, from], [start.x, leaving], ...detour, [end.x, arriving], [end.x, to - 4]];
      canvas.prepend(
        shape("path", { class: "arc", d: rounded(corners), stroke: arcs[index].ink }),
        shape("path", { d: `M${end.x} ${to}l-3.5 -7h7z`, fill: arcs[index].ink }),
      );
      const isLongerFirst = runs[0].to - runs[0].from > runs.at(-1).to - runs.at(-1).from;
      labels[index].setAttribute("x", runs.at(isLongerFirst ? 0 : -1).middle);
      labels[index].setAttribute("y", isLongerFirst ? leaving : arriving);
    });
  }

  let drawnAt = 0;
  new ResizeObserver(([{ contentRect }]) => {
    if (!contentRect.width || contentRect.width === drawnAt) return;
    drawnAt = contentRect.width;
    draw(box.clientWidth);
  }).observe(box.appendChild(element("div"))); // it has the box's width, and no height for drawing to change
  return box;
}

function rounded(corners, radius = 6) {
  const towards = ([x, y], [otherX, otherY]) => {
    const share = Math.min(radius / Math.hypot(otherX - x, otherY - y), 0.5);
    return [x + share * (otherX - x), y + share * (otherY - y)];
  };
  const bends = corners
    .slice(1, -1)
    .map((corner, index) => `L${towards(corner, corners[index])}Q${corner} ${towards(corner, corners[index + 2])}`);
  return `M${corners[0]}${bends.join("")}L${corners.at(-1)}`;
}
