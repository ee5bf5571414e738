const entries = byId("data").textContent.split("\n").filter((line) => line.trim()).map((line) => {
  const [caption, text, result] = JSON.parse(line);
  const labels = new Set(Array.from(answersOf(result), (answer) => answer.label));
  return { caption, text, result, labels, searched: `${caption}\n${text}`.toLowerCase() };
});

const entryCard = ({ caption, text, result }) => element("article.card", element("p.hint", caption), resultView(text, result));

function showEntries() {
  const [words, label] = [byId("words").value.toLowerCase(), byId("label").value];
  const matching = entries.filter((entry) => entry.searched.includes(words) && (!label || entry.labels.has(label)));
  showCards(byId("entries"), matching, entryCard);
}

fillFilter(byId("label"), "All labels", entries.flatMap((entry) => [...entry.labels]));
byId("words").oninput = byId("label").onchange = showEntries;
showEntries();
