/** Null asks for the server's own schema, which may have rules that its labels here do not show. */
function typedSchema() {
  const typed = byId("schema").value.trim();
  if (!typed || typed === byId("schema").defaultValue) return null;
  if (!/^[[{"]/.test(typed)) {
    const labels = typed.match(/(?:\\.|[[［][^\]］]*[\]］]|[^,，\n])+/g) ?? [];
    return labels.map((label) => label.trim()).filter(Boolean);
  }
  try {
    return JSON.parse(typed);
  } catch (error) {
    throw new Error(`The schema is not JSON: ${error.message}`);
  }
}

function startExtracting(schema) {
  const [form, field, reset, found] = ["ask", "schema", "reset", "found"].map(byId);
  const written = (root) => JSON.stringify(root, null, 1).replace(/([[{])\n */g, "$1").replace(/\n *([\]}])/g, "$1").replace(/\n */g, " ");
  const between = schema?.some((root) => typeof root !== "string") ? ",\n " : ", ";
  field.defaultValue = schema ? `[${schema.map(written).join(between)}]` : "";
  field.oninput = () => (reset.hidden = !schema || field.value === field.defaultValue);
  reset.onclick = () => {
    field.value = field.defaultValue;
    field.oninput();
  };

  const extract = action(found, async (signal) => {
    const [text, started] = [byId("text").value, performance.now()];
    try {
      const { results } = await call("extract", signal, JSON.stringify({ texts: [text], schema: typedSchema() ?? undefined }));
      byId("took").textContent = `${whole(Math.round(performance.now() - started))} ms`;
      const raw = element("details", element("summary", "JSON"), element("pre", JSON.stringify(results[0], null, 2)));
      found.replaceChildren(resultView(text, results[0]), raw);
      found.hidden = false;
    } catch (error) {
      found.hidden ||= !signal.aborted; // the last text's answers must not pass for this one's
      throw error;
    }
  });
  onSubmit(form, extract);
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
}
