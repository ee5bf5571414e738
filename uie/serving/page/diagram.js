const [NODE_WIDTH, NODE_HEIGHT, ROW_HEIGHT, COLUMN_WIDTH] = [132, 26, 36, 283];

/** Cut to about this many narrow letters. */
function clipped(words, room) {
  const kept = Array.from(words).filter((character) => (room -= character < "\u2e80" ? 1 : 1.8) >= 0);
  return room < 0 ? `${kept.slice(0, -1).join("")}…` : words;
}

const spot = ({ column, row }) => [1 + NODE_WIDTH / 2 + column * COLUMN_WIDTH, (row + 0.5) * ROW_HEIGHT];

/** An arrow between two boxes in neighbouring columns. Its label stands by the box that is not a `hub`. */
function drawLink({ edge, from, to }) {
  const side = Math.sign(to.column - from.column);
  const [[fromX, y1], [toX, y2]] = [from, to].map(spot);
  const [x1, x2] = [fromX + (side * NODE_WIDTH) / 2, toX - (side * NODE_WIDTH) / 2];
  const [bendFrom, bendTo] = to.hub ? [x2 - side * 37, x2 - side * 7] : [x1, x1 + side * 30];
  const bend = (bendFrom + bendTo) / 2;
  const link = shape(
    "g",
    { class: "link" },
    shape("path", { class: "edge", d: `M${x1} ${y1}H${bendFrom}C${bend} ${y1} ${bend} ${y2} ${bendTo} ${y2}H${x2 - side * 6}` }),
    shape("path", { class: "head", d: `M${x2} ${y2}l${-7 * side} -3.5v7z` }),
    shape("text", { x: (x1 + x2) / 2 + side * (from.hub ? 14 : to.hub ? -14 : 0), y: (to.hub ? y1 : y2) - 9 }, clipped(edge.label, 21)),
  );
  return tint(link, edge.label);
}

function drawBox(box, open) {
  const { node } = box;
  const drawn = shape(
    "g",
    { class: "node", transform: `translate(${spot(box)})`, tabindex: 0, role: "button" },
    shape("title", {}, [node.name, ...node.labels].join("\n")),
    shape("rect", { x: -NODE_WIDTH / 2, y: -NODE_HEIGHT / 2, width: NODE_WIDTH, height: NODE_HEIGHT, rx: 6 }),
    shape("text", { "font-weight": box.hub ? 600 : 400 }, clipped(node.name, box.hub ? 16 : 18)),
  );
  drawn.onclick = () => open(node);
  drawn.onkeydown = (event) => event.key === "Enter" && open(node);
  return tint(drawn, node.labels[0] ?? "");
}

/** Each link is {edge, from, to}, and each of its ends is a box: {node, column, row, hub}. */
function diagram(links, open) {
  const boxes = [...new Set(links.flatMap((link) => [link.from, link.to]))];
  const [xs, ys] = [0, 1].map((axis) => boxes.map((box) => spot(box)[axis]));
  const left = Math.min(...xs) - NODE_WIDTH / 2 - 1;
  const [width, height] = [Math.max(...xs) + NODE_WIDTH / 2 + 1 - left, Math.max(...ys) + ROW_HEIGHT / 2];
  const frame = { viewBox: `${left} 0 ${width} ${height}`, width, height };
  return shape("svg", frame, ...links.map(drawLink), ...boxes.map((box) => drawBox(box, open)));
}

/** A path, in words that wrap: its end always shows, however long it is. */
function chain({ nodes, edges }, open) {
  const [first, ...others] = nodes.map((node) => {
    const button = element("button.node", node.name);
    button.onclick = () => open(node);
    return tint(button, node.labels[0] ?? "");
  });
  const steps = edges.map((edge, step) => {
    const arrow = element(`span.arrow.${edge.source === nodes[step].id ? "forward" : "back"}`, edge.label);
    return element("span.step", tint(arrow, edge.label), others[step]);
  });
  return element("div.chain", first, ...steps);
}
