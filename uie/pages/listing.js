const entries = byId("data").textContent.split("\n").filter((line) => line.trim()).map((line) => {
  const [caption, text, result, columns] = JSON.parse(line);
  const labels = new Set(Array.from(answersOf(result), (answer) => answer.label));
  const searched = [caption, text, ...columns.map(([, value]) => value)].join("\n").toLowerCase();
  return { caption, text, result, columns, labels, searched };
});

function entryCard({ caption, text, result, columns }) {
  const carried = element("dl.columns", ...columns.map(([name, value]) => element("div", element("dt", name), element("dd", value))));
  return element("article.card", element("p.hint", caption), carried, resultView(text, result));
}

function showEntries() {
  const [words, label] = [byId("words").value.toLowerCase(), byId("label").value];
  const matching = entries.filter((entry) => entry.searched.includes(words) && (!label || entry.labels.has(label)));
  showCards(byId("entries"), matching, entryCard);
}

fillFilter(byId("label"), "All labels", entries.flatMap((entry) => [...entry.labels]));
byId("words").oninput = byId("label").onchange = showEntries;
showEntries();
