/* exported Icicle */

const ROW_PIXELS = 26;
const NARROWEST_LABEL_PIXELS = 40;
const NARROWEST_AMOUNT_PIXELS = 170;
const NARROWEST_TWO_AMOUNTS_PIXELS = 380;
const MOST_CRUMBS = 6;
/** About the width of a sheet of paper. */
const PRINTED_PIXELS = 660;

/** A tree as rows of cells, each as wide as its share of the part that is zoomed in on. */
class Icicle {
  /**
   * @param {TreeData} data
   * @param {string} id Unique in the page.
   */
  constructor(data, id) {
    this.id = id;
    this.unit = data.unit;
    this.parts = partsOf(data);
    this.top = this.parts[0];
    this.current = this.top;
    /** @type {Measure} */
    this.measure = "value";
    /** @type {Part[] | null} */
    this.matches = null;
    /** @type {Map<Part, {box: Box, cell: HTMLElement}>} */
    this.drawn = new Map();
    this.crumbs = make("nav", "crumbs");
    this.cells = make("div", "cells");
    this.view = make("div", "view", this.cells);
    this.readout = make("div", "readout");
    this.links = make("div", "jumps");
    this.showsAllCrumbs = false;
  }

  /** @param {Element} caption */
  mountAfter(caption) {
    this.crumbs.setAttribute("aria-label", "Zoomed in on");
    this.view.tabIndex = 0;
    this.view.setAttribute("role", "tree");
    this.view.setAttribute("aria-label", caption.textContent ?? "");
    this.view.addEventListener("mouseleave", () => this.describe(this.current));
    onKeys(this.view, {
      ArrowUp: () => (this.current === this.top ? this.zoomOut() : this.select(this.currentBox()?.parent?.data)),
      ArrowDown: () => this.select(this.currentBox()?.children?.[0].data),
      ArrowLeft: () => this.select(this.neighbour(-1)),
      ArrowRight: () => this.select(this.neighbour(1)),
      Enter: () => this.zoom(this.current),
      " ": () => this.zoom(this.current),
      Backspace: () => this.zoomOut(),
      Escape: () => this.zoomOut(),
      Home: () => this.zoom(this.parts[0]),
    });
    const help = make("p", "remark", "Click to zoom. Keys: arrows move, Enter zooms in, Escape out, Home resets.");
    caption.after(
      this.makeTools(),
      make("div", "panel", this.crumbs, this.view, make("div", "foot", this.readout, this.links)),
      help,
    );
    onResize(this.view, () => this.draw());
    window.addEventListener("beforeprint", () => this.draw(PRINTED_PIXELS));
    window.addEventListener("afterprint", () => this.draw());
  }

  makeTools() {
    const status = make("output", "");
    const unsearched = make("span", "unsearched");
    const next = makeButton("Next", () => this.showNextMatch());
    next.hidden = true;
    const input = makeSearch("Find a name", (wanted) => {
      const { matches, total } = findParts(this.parts, wanted);
      this.matches = wanted ? matches : null;
      const amount = `${formatQuantity(total, this.unit)} (${formatShare(total, this.parts[0].value)})`;
      status.value = wanted ? `${formatQuantity(matches.length, "count")} found: ${amount}` : "";
      next.hidden = !this.matches?.length;
      const cut = wanted ? cutFrom(this.parts) : 0;
      const warning = `Parts that were cut from this picture, within ${formatQuantity(cut, this.unit)}, were not searched. `;
      unsearched.replaceChildren(...(cut > 0 ? [warning, ...wholeHeapSearch(input.value)] : []));
      this.draw();
    });
    onKeys(input, { Enter: () => this.showNextMatch() });
    const tools = make("div", "tools", input, next, status, unsearched);
    if (this.parts.every((part) => part.change === null)) return tools;

    const shades = ["shrank-2", "shrank-1", "same", "grew-1", "grew-2", "grew-3", "grew-4"];
    tools.append(make("span", "scale", "shrank", ...shades.map((shade) => make("i", shade)), "grew"));
    if (this.parts[0].widths.growth === 0) return tools;
    const toggle = makeButton("Width by growth", () => {
      this.measure = this.measure === "value" ? "growth" : "value";
      toggle.setAttribute("aria-pressed", String(this.measure === "growth"));
      this.zoom(this.parts[0]);
    });
    toggle.setAttribute("aria-pressed", "false");
    tools.append(toggle);
    return tools;
  }

  draw(pixels = this.view.clientWidth) {
    this.drawn.clear();
    this.cells.replaceChildren();
    let rows = 0;
    for (const box of layOutParts(this.top, this.measure, pixels)) {
      const cell = this.makeCell(box, (box.x1 - box.x0) * pixels);
      this.drawn.set(box.data, { box, cell });
      this.cells.append(cell);
      rows = box.depth + 1;
    }
    this.cells.style.height = `${rows * ROW_PIXELS}px`;
    if (this.matches) this.markMatches(this.matches);
    this.drawCrumbs();
    this.mark(this.drawn.has(this.current) ? this.current : this.top);
  }

  /**
   * A match that is too small to draw marks the cell that it lies in.
   * @param {Part[]} matches
   */
  markMatches(matches) {
    /** @type {Map<Part, HTMLElement>} */
    const cells = new Map();
    for (const [part, { cell }] of this.drawn) {
      cell.classList.add("dim");
      for (const member of part.isBundle && part !== this.top ? part.children : [part]) cells.set(member, cell);
    }
    for (const match of matches) {
      /** @type {Part | null} */
      let part = match;
      while (part && !cells.has(part)) part = part.parent;
      const cell = part && cells.get(part);
      cell?.classList.remove("dim");
      cell?.classList.add(this.drawn.has(match) ? "match" : "hides-match");
    }
  }

  /**
   * @param {Box} box
   * @param {number} width In pixels.
   */
  makeCell(box, width) {
    const part = box.data;
    const cell = make("div", `cell ${part.colour}${part.isRest ? " rest" : ""}${part.hasMore ? " more" : ""}`);
    if (width >= NARROWEST_LABEL_PIXELS) cell.append(make("span", "label", part.name));
    if (width >= (part.change ? NARROWEST_TWO_AMOUNTS_PIXELS : NARROWEST_AMOUNT_PIXELS)) {
      cell.append(make("span", "amount", formatQuantity(part.value, this.unit)));
    }
    if (part.change && width >= NARROWEST_AMOUNT_PIXELS)
      cell.append(make("b", "amount", formatChange(part.change, this.unit)));
    cell.id = `${this.id}-${part.id}`;
    cell.setAttribute("role", "treeitem");
    cell.setAttribute("aria-level", String(box.depth + 1));
    cell.setAttribute("aria-label", `${part.name}, ${this.amountsOf(part)}`);
    cell.title = `${part.name}\n${this.amountsOf(part)}`;
    place(cell, box.x0, box.x1 - box.x0);
    cell.style.top = `${box.depth * ROW_PIXELS}px`;
    cell.style.height = `${ROW_PIXELS}px`;
    cell.addEventListener("mouseenter", () => this.describe(part));
    cell.addEventListener("click", () => (part === this.top ? this.zoomOut() : this.zoom(part)));
    return cell;
  }

  drawCrumbs() {
    /** @type {HTMLElement[]} */
    const crumbs = [];
    for (let above = /** @type {Part | null} */ (this.top); above; above = above.parent) {
      const part = above;
      const crumb = makeButton(part.name, () => {
        this.zoom(part);
        this.view.focus();
      });
      crumbs.push(crumb);
    }
    crumbs.reverse();
    const hidden = this.showsAllCrumbs || crumbs.length <= MOST_CRUMBS ? 0 : crumbs.length - MOST_CRUMBS + 1;
    const open = makeButton(`\u2026 ${hidden} more`, () => {
      this.showsAllCrumbs = true;
      this.drawCrumbs();
      this.crumbs.querySelectorAll("button")[1].focus();
    });
    if (hidden > 0) crumbs.splice(1, hidden, open);
    this.crumbs.replaceChildren(...crumbs);
  }

  /** @param {Part} part */
  amountsOf(part) {
    const size = `${formatQuantity(part.value, this.unit)}, ${formatShare(part.value, this.parts[0].value)} of all`;
    if (part.change === null) return size;
    return `${size}, ${part.change === 0 ? "unchanged" : formatChange(part.change, this.unit)}`;
  }

  /** @param {Part} part */
  describe(part) {
    const first = make("div", "", make("strong", "", part.name), " ", this.amountsOf(part));
    const more = part.hasMore ? ". More lies beneath it than this picture shows." : "";
    this.readout.replaceChildren(first, make("div", "note", part.note.replaceAll(" -> ", " \u2192 ") + more));
  }

  /** @param {Part} part Must be drawn. */
  mark(part) {
    this.drawn.get(this.current)?.cell.removeAttribute("aria-selected");
    this.current = part;
    this.drawn.get(part)?.cell.setAttribute("aria-selected", "true");
    this.view.setAttribute("aria-activedescendant", `${this.id}-${part.id}`);
    this.describe(part);
    this.links.replaceChildren(...(part.jumps ?? []).map(([label, url]) => makeLink(url, label)));
  }

  /** @param {Part | undefined} part */
  select(part) {
    if (!part) return;
    this.mark(part);
    this.drawn.get(part)?.cell.scrollIntoView({ block: "nearest" });
  }

  currentBox() {
    return this.drawn.get(this.current)?.box;
  }

  /** @param {number} step */
  neighbour(step) {
    const depth = this.currentBox()?.depth;
    const row = [...this.drawn.keys()].filter((part) => this.drawn.get(part)?.box.depth === depth);
    return row[row.indexOf(this.current) + step];
  }

  /**
   * @param {Part} top
   * @param {Part} current
   */
  zoom(top, current = top) {
    this.top = top;
    this.current = current;
    this.view.scrollTop = 0;
    this.draw();
  }

  zoomOut() {
    if (this.top.parent) this.zoom(this.top.parent, this.top);
  }

  /** Zooms in on a match only if it cannot be seen. */
  showNextMatch() {
    if (!this.matches?.length) return;
    const next = this.matches[(this.matches.indexOf(this.current) + 1) % this.matches.length];
    // Beneath its holder, if it is wide enough to be drawn there.
    if (!this.drawn.has(next)) this.zoom(next.parent ?? next, next);
    if (!this.drawn.has(next)) this.zoom(next);
    this.select(next);
  }
}
