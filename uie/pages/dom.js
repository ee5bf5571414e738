"use strict";

const byId = (id) => document.getElementById(id);
const whole = (number) => number.toLocaleString("en");

/** `name` may carry classes, as in "div.card". Strings among the children become text nodes, never markup. */
function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children);
  return made;
}

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

const row = (cells, name = "td") => element("tr", ...cells.map((cell) => element(name, cell)));

function table(headings, rows) {
  const made = element("table", row(headings, "th"));
  for (const one of rows) made.append(one);
  return element("div.scroll", made);
}

/** Each value with its count, the commonest first. */
function fillFilter(select, everything, values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  select.append(new Option(everything, ""));
  for (const [value, count] of [...counts].sort((left, right) => right[1] - left[1])) {
    select.append(new Option(`${value} (${whole(count)})`, value));
  }
}

/** Cards are made a few at a time, with the page's #more and #count, so that a very long list stays quick. */
function showCards(list, items, card, atOnce = 50) {
  const more = byId("more");
  more.onclick = () => {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + atOnce).map(card));
    more.hidden = list.childElementCount === items.length;
    byId("count").textContent = `Showing ${whole(list.childElementCount)} of ${whole(items.length)}`;
  };
  list.replaceChildren();
  more.onclick();
}
