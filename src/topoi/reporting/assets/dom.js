// Building elements. Strings become text nodes and attribute values, never markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) element.append(child);
  }
  return element;
}

/** h("a.chip", {href}, "text", [more]). The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) attributes.class = classes.join(" ");
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  return filled(element, {}, children);
}

export function number(value) {
  return Math.round(value).toLocaleString("en");
}

export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
}

export function joined(parts, separator) {
  return parts.flatMap((part, place) => (place ? [separator, part] : [part]));
}

/** "a, b and c" */
export function listed(parts) {
  if (parts.length < 2) return parts;
  return [joined(parts.slice(0, -1), ", "), " and ", parts.at(-1)];
}

export function bar(part, colour) {
  const width = Math.min(100, 100 * part).toFixed(1);
  return h("span.bar", h("span", { style: `width:${width}%;background:${colour}` }));
}

export function hint(...children) {
  return h("p.hint", ...children);
}

export function table(headings, rows) {
  const head = headings.map((heading) => h("th", { scope: "col" }, heading));
  const body = rows.map((row) =>
    h(
      "tr",
      row.map((cell) => h("td", cell)),
    ),
  );
  return h("div.scrolls", h("table", h("thead", h("tr", head)), h("tbody", body)));
}

export function field(label, control) {
  return h("label.field", h("span", label), control);
}

/** A menu of [value, text] pairs. */
export function menu(name, options, chosen, onchange) {
  const items = options.map(([value, text]) =>
    h("option", { value, selected: String(value) === String(chosen ?? "") }, text),
  );
  return h("select", { name, onchange }, items);
}

/** A titled section. If its content cannot be had, it says why and the rest of the page stands. */
export async function panel(title, build) {
  const content = await Promise.resolve()
    .then(build)
    .catch((error) => h("p.absent", error.message));
  return h("section.panel", h("h2", title), content);
}
