/* exported PathGraph */

/** How far before its end an edge that joins another lane turns. */
const BEND_PIXELS = 11;

/**
 * Each path has a lane of its own until it meets an earlier one. They run from the bottom up, so that what is held and
 * its nearest holders come first.
 */
class PathGraph {
  /** @param {GraphData} data */
  constructor(data) {
    this.data = data;
    this.edges = makeSvg("svg", { "aria-hidden": "true" });
    const lanes = d3.sort(new Set(data.nodes.map((node) => node.lane)));
    const rows = this.rowsOfNodes();
    this.boxes = data.nodes.map((node, index) => {
      const name = node.jumps.length > 0 ? makeLink(node.jumps[0][1], node.name) : node.name;
      const box = make("div", "step", make("code", "", name), make("span", "note", node.note));
      box.classList.toggle("start", !data.edges.some(([, to]) => to === index));
      box.classList.toggle("end", rows[index] === 0);
      box.style.gridRow = String(rows[index] + 1);
      // A step that every path takes has the whole width.
      const isPassed = data.edges.some(([from, to]) => rows[from] > rows[index] && rows[to] < rows[index]);
      const isAlone = !isPassed && rows.indexOf(rows[index]) === rows.lastIndexOf(rows[index]);
      box.style.gridColumn = isAlone ? `1 / span ${lanes.length}` : String(lanes.indexOf(node.lane) + 1);
      return box;
    });
    this.view = make("div", "lanes", this.edges, ...this.boxes);
  }

  /** Each node lies below all that it leads to. */
  rowsOfNodes() {
    const rows = this.data.nodes.map(() => 0);
    for (let round = 0, moved = true; moved && round < rows.length; ++round) {
      moved = false;
      for (const [from, to] of this.data.edges) {
        moved ||= rows[from] <= rows[to];
        rows[from] = Math.max(rows[from], rows[to] + 1);
      }
    }
    return rows;
  }

  /** @param {Element} caption */
  mountAfter(caption) {
    caption.after(make("div", "panel", this.view));
    onResize(this.view, () => this.drawEdges());
  }

  drawEdges() {
    const paths = this.data.edges.map(([from, to]) => {
      const [start, end] = [this.boxes[from], this.boxes[to]];
      const middleOf = (/** @type {HTMLElement} */ box) => box.offsetLeft + box.offsetWidth / 2;
      const x1 = middleOf(start.offsetWidth > end.offsetWidth + 1 ? end : start);
      const x2 = middleOf(end.offsetWidth > start.offsetWidth + 1 ? start : end);
      const [y1, y2] = [start.offsetTop, end.offsetTop + end.offsetHeight];
      const bend = x2 > x1 ? y1 - BEND_PIXELS / 2 : y2 + BEND_PIXELS;
      return makeSvg("path", { d: `M${x1} ${y1}V${bend}H${x2}V${y2}m-4 5l4 -5l4 5` });
    });
    this.edges.replaceChildren(...paths);
  }
}
