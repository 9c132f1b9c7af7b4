// Building elements. A string only ever becomes a text node, so nobody's prose can turn into markup.

const PROPERTIES = new Set(["value", "checked"]);

function build(create, selector, parts) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag || "div");
  if (classes.length) element.classList.add(...classes);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  fill(element, parts);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") element.classList.add(...value.split(" ").filter(Boolean));
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (PROPERTIES.has(name)) element[name] = value;
    else element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

/** h("p.note", {title}, ...children). Children may be nested lists; those that are false or null are left out. */
export const h = (selector, ...parts) => build((tag) => document.createElement(tag), selector, parts);

export const svg = (selector, ...parts) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, parts);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const joined = (parts, between = " · ") =>
  parts.filter(Boolean).flatMap((part, place) => (place ? [between, part] : [part]));
