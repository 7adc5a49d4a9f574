// Builds elements. Strings only ever become text nodes or attribute values, so users' words cannot become markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

export function h(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Makes `parent` hold `nodes`, keeping every element that is already in its place. A live page needs that: replacing
 * an element drops its focus, its selection, and a click that is under way. Listeners are not carried over, so they
 * belong on an ancestor that stays.
 */
export function morph(parent, nodes) {
  const present = [...parent.childNodes];
  const wanted = nodes.filter(Boolean);
  wanted.forEach((node, index) => {
    const old = present[index];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (!old.isEqualNode(node)) morphNode(old, node);
  });
  for (const extra of present.slice(wanted.length)) extra.remove();
}

function morphNode(old, node) {
  if (old.nodeType === Node.TEXT_NODE) {
    old.data = node.data;
    return;
  }
  for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of node.attributes) {
    // The content security policy forbids setting `style` as an attribute.
    if (name === "style") old.style.cssText = value;
    else if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morph(old, [...node.childNodes]);
}

/** The / key leads to it. The browser must not fill it in on Back, since it would not redo the search. */
export function searchBox(label, attributes) {
  return h("input", { type: "search", placeholder: label, "aria-label": "Search", autocomplete: "off", ...attributes });
}

document.addEventListener("keydown", (event) => {
  const box = document.querySelector("main input[type=search]");
  if (event.key !== "/" || !box || event.target.matches("input, select")) return;
  event.preventDefault();
  box.focus();
});

export function embeddedData() {
  return JSON.parse(document.getElementById("data").textContent);
}
