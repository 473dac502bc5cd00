/* exported make, makeSvg, makeButton, makeLink, makeSearch, onKeys, onResize, place */

/**
 * Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...(Node | string)} children
 */
function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function makeSvg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @param {string} label
 * @param {() => void} act
 */
function makeButton(label, act) {
  const button = make("button", "", label);
  button.type = "button";
  button.addEventListener("click", act);
  return button;
}

/**
 * @param {string} url
 * @param {...(Node | string)} children
 */
function makeLink(url, ...children) {
  const link = make("a", "", ...children);
  link.href = url;
  return link;
}

/**
 * @param {string} label
 * @param {(wanted: string) => void} search Gets the text in lower case.
 */
function makeSearch(label, search) {
  const input = make("input", "");
  input.type = "search";
  input.placeholder = label;
  input.spellcheck = false;
  input.setAttribute("aria-label", label);
  input.addEventListener("input", () => search(input.value.trim().toLowerCase()));
  return input;
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, (() => void) | undefined>} actions By the name of the key.
 */
function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    const act = actions[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
}

/**
 * Draws now, and again whenever the element's width changes, its own scroll bar aside.
 * @param {HTMLElement} element
 * @param {() => void} draw
 */
function onResize(element, draw) {
  let width = element.offsetWidth;
  draw();
  new ResizeObserver(() => {
    if (element.offsetWidth === width) return;
    width = element.offsetWidth;
    requestAnimationFrame(draw);
  }).observe(element);
}

/**
 * @param {HTMLElement} element
 * @param {number} left A share of the parent's width, as is `width`.
 * @param {number} width
 */
function place(element, left, width) {
  element.style.left = `${100 * left}%`;
  element.style.width = `${100 * width}%`;
}
