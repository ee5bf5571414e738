function startGraph() {}
