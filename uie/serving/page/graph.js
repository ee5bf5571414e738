const EDGES_AT_ONCE = 24;
const LEAST_SCALE = 0.8; // a smaller diagram could not be read
const MOST_EDGES = 1000; // the server's limit

const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const askGraph = (route, signal, query) => call(`graph/${route}?${new URLSearchParams(query)}`, signal);

/** Edges that come in stand to the left of the entity, and those that go out to its right. */
function neighbourLinks(entity, nodes, edges) {
  const sides = [true, false].map((inward) => edges.filter((edge) => (edge.source !== entity.id) === inward));
  const rows = Math.max(...sides.map((side) => side.length));
  const hub = { node: entity, column: 1, row: (rows - 1) / 2, hub: true };
  return sides.flatMap((side, outward) =>
    side.sort((left, right) => left.label.localeCompare(right.label)).map((edge, index) => {
      const node = nodes.get(outward ? edge.target : edge.source);
      const box = { node, column: 2 * outward, row: index + (rows - side.length) / 2 };
      return outward ? { edge, from: hub, to: box } : { edge, from: box, to: hub };
    }),
  );
}

function pathLinks({ nodes, edges }) {
  const boxes = nodes.map((node) => ({ node }));
  return edges.map((edge, step) => {
    const [near, far] = boxes.slice(step, step + 2);
    return edge.source === near.node.id ? { edge, from: near, to: far } : { edge, from: far, to: near };
  });
}

/** A button for all of an entity's edges, and one for each relation. */
function relationChips(relations, chosen, choose) {
  const all = { label: "", count: relations.reduce((sum, { count }) => sum + count, 0) };
  return (relations.length > 1 ? [all, ...relations] : []).map(({ label, count }) => {
    const button = element("button.chip", label || "All", " ", element("small", whole(count)));
    button.ariaPressed = label === chosen;
    button.onclick = () => choose(label === chosen ? "" : label);
    return label ? tint(button, label) : button;
  });
}

function evidenceView({ edge, from, to }, evidence) {
  const spans = [["source", from], ["target", to]]
    .filter(([end]) => `${end}_start` in evidence)
    .map(([end, { node }]) => ({
      start: evidence[`${end}_start`],
      end: evidence[`${end}_end`],
      label: node.labels[0] ?? edge.label,
      probability: evidence.probability,
    }));
  const found = { probability: evidence.probability, source: evidence.by };
  if (spans.length > 1) Object.assign(spans[1], found, { label: edge.label, parent: spans[0] });
  return element("div.result", element("small", `${evidence.record} · ${certainty(found)}`), markedText(evidence.text, spans));
}

/** The evidence is drawn when it is first opened. */
function edgeView(link) {
  const { edge, from, to } = link;
  const support = element("small", ` ${counted(edge.count, "mention")} · ${edge.probability.toFixed(2)}`);
  const view = element("details", element("summary", `${from.node.name} `, chip(edge.label), ` ${to.node.name}`, support));
  view.addEventListener("toggle", () => view.append(...edge.evidence.map((one) => evidenceView(link, one))), { once: true });
  return view;
}

function startGraph() {
  const [query, matches, connect] = ["query", "matches", "connect"].map(byId);
  let origin = null; // where paths start, while their other end is being picked

  function show(title, note, links, drawing, chips = []) {
    byId("focus").textContent = title;
    byId("note").replaceChildren(...note);
    const hadFocus = byId("relations").contains(document.activeElement);
    byId("relations").replaceChildren(...chips);
    if (hadFocus) chips.find((button) => button.ariaPressed === "true")?.focus();
    byId("drawing").replaceChildren(...drawing);
    const distinct = new Map(links.map((link) => [JSON.stringify([link.edge.source, link.edge.target, link.edge.label]), link]));
    byId("edges").replaceChildren(...[...distinct.values()].map(edgeView));
  }

  /** Where the diagram has no room, each edge gets a line of its own. */
  function drawNeighbours(links) {
    if (!links.length) return [];
    const drawn = diagram(links, open);
    if (LEAST_SCALE * drawn.getAttribute("width") <= byId("drawing").clientWidth) return [drawn];
    return links.map(({ edge, from, to }) => chain({ nodes: [from.node, to.node], edges: [edge] }, open));
  }

  async function showNeighbours(signal, { id }, limit, label) {
    const { entity, nodes, edges, total, relations } = await askGraph("neighbours", signal, { id, limit, label });
    const more = element("button", "Show more");
    more.hidden = edges.length === Math.min(total, MOST_EDGES);
    more.onclick = () => open(entity, Math.min(4 * limit, MOST_EDGES), label);
    const shown = edges.length < total ? `${whole(edges.length)} of ` : "";
    const aliases = entity.aliases.length ? ` · also ${entity.aliases.join(", ")}` : "";
    const note = [`${counted(entity.count, "mention")} · ${shown}${counted(total, "edge")}${aliases} `, more];
    const links = neighbourLinks(entity, new Map([entity, ...nodes].map((node) => [node.id, node])), edges);
    const chips = relationChips(relations, label, (chosen) => open(entity, EDGES_AT_ONCE, chosen));
    show(entity.name, note, links, drawNeighbours(links), chips);
    connect.hidden = false;
    connect.onclick = () => {
      origin = entity;
      connect.hidden = true;
      byId("note").textContent = "Now search for the other end, and pick it.";
      query.select();
    };
  }

  async function showPaths(signal, source, target) {
    const { paths, complete } = await askGraph("paths", signal, { source: source.id, target: target.id, max_hops: 4 });
    const note = `${counted(paths.length, "path")} of up to 4 steps${complete ? "." : ". There may be more."}`;
    show(`${source.name} to ${target.name}`, [note], paths.flatMap(pathLinks), paths.map((path) => chain(path, open)));
  }

  const open = action(byId("drawing"), (signal, node, limit = EDGES_AT_ONCE, label = "") => {
    const source = origin;
    origin = null;
    return source && source.id !== node.id ? showPaths(signal, source, node) : showNeighbours(signal, node, limit, label);
  });

  query.oninput = action(matches, async (signal) => {
    const { nodes } = await askGraph("search", signal, { q: query.value });
    const items = nodes.map((node) => {
      const button = element("button", element("span", node.name), " ", ...node.labels.slice(0, 1).map(chip));
      button.onclick = () => open(node);
      return element("li", button);
    });
    matches.replaceChildren(...(items.length ? items : [element("li.hint", "No entity has this name.")]));
  });
  query.oninput();
}
