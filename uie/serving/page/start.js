function showTab(name) {
  for (const tab of byId("tabs").children) {
    tab.ariaCurrent = tab.value === name;
    byId(tab.value).hidden = tab.value !== name;
  }
}

const start = action(byId("unlock"), async (signal) => {
  const { model, graph, schema } = await call("info", signal);
  if (model) startExtracting(schema);
  if (graph) startGraph();
  byId("tabs").hidden = !(model && graph);
  showTab(model ? "extract" : "graph");
});

for (const tab of byId("tabs").children) tab.onclick = () => showTab(tab.value);
onSubmit(byId("unlock"), start);
start();
