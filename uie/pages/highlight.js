/**
 * A text with its spans marked, as DOM nodes. The text is never parsed as markup.
 *
 * Each mark is {start, end, label, style}: offsets in code points, a tag to show after it, and a CSS class.
 * Marks may nest or cross. A piece of text under several marks gets all their classes.
 * `decorate(node, over, tagged)` is told of each piece and tag: the marks over it and, for a tag, whose it is.
 */
function highlight(text, marks, decorate = () => {}) {
  const characters = Array.from(text);
  const edges = new Map([0, characters.length].map((offset) => [offset, { opening: [], closing: [] }]));
  for (const mark of marks) {
    for (const [offset, side] of [[mark.start, "opening"], [mark.end, "closing"]]) {
      if (!edges.has(offset)) edges.set(offset, { opening: [], closing: [] });
      edges.get(offset)[side].push(mark);
    }
  }

  const shown = element("div.highlighted");
  shown.dir = "auto";
  const open = new Set();
  let reached = 0;
  for (const [offset, { opening, closing }] of [...edges].sort(([left], [right]) => left - right)) {
    const words = characters.slice(reached, offset).join("");
    if (open.size) {
      const piece = shown.appendChild(element("mark", words));
      for (const mark of open) piece.classList.add(mark.style);
      decorate(piece, [...open]);
    } else {
      shown.append(words);
    }
    for (const mark of closing) {
      open.delete(mark);
      if (!mark.label) continue;
      // The style sheet writes the label, so that copying the text leaves it behind.
      const tag = shown.appendChild(element(`span.tag.${mark.style}`));
      tag.dataset.label = mark.label;
      decorate(tag, [...open], mark);
    }
    for (const mark of opening) if (mark.end > offset) open.add(mark);
    reached = offset;
  }
  return shown;
}
