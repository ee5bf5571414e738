/** Addresses are relative, so that the page works under a proxy's prefix. The key stays in its field alone. */
async function call(address, signal, body) {
  const key = byId("key").value.trim();
  const headers = { ...(key && { Authorization: `Bearer ${key}` }), ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(address, { method: body ? "POST" : "GET", headers, body, signal }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  byId("unlock").hidden = response.status !== 401;
  if (response.status === 401) throw new Error(key ? "That is not the server's API key." : "");
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The server answered with status ${response.status}.`);
}

/** An action that fills `area`. It shows its own failure, and drops its last run, whose answer could come later. */
function action(area, run) {
  let current = null;
  return async (...values) => {
    current?.abort();
    const { signal } = (current = new AbortController());
    byId("problem").textContent = "";
    area.ariaBusy = true;
    try {
      await run(signal, ...values);
    } catch (error) {
      if (!signal.aborted) byId("problem").textContent = error.message;
    }
    if (!signal.aborted) area.ariaBusy = false;
  };
}

function onSubmit(form, act) {
  form.onsubmit = (event) => {
    event.preventDefault();
    act();
  };
}
