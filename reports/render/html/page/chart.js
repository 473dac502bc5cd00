/* exported Chart */

const LINE_COLOURS = 10;
const SHORTEST_DRAG_PIXELS = 6;
const MOST_ZOOM = 1e6;

/** Lines or points, with a cursor that reads them and a range that can be narrowed. */
class Chart {
  /** @param {ChartData} data */
  constructor(data) {
    this.data = data;
    this.shown = new Set(data.lines);
    const [from = 0, to = 0] = d3.extent(data.lines.flatMap((line) => line.x));
    /** @type {[number, number]} */
    this.whole = [from, to];
    /** @type {[number, number]} */
    this.range = this.whole;
    this.plot = new Plot(data, [], this.range, 0);
    /** @type {number | null} */
    this.cursor = null;
    this.marks = makeSvg("g", { class: "marks" });
    this.view = make("div", "view");
    this.readout = make("output", "readout");
    this.reset = makeButton("Show all", () => {
      this.zoom(...this.whole);
      this.view.focus();
    });
  }

  /** @param {Element} caption */
  mountAfter(caption) {
    this.view.tabIndex = 0;
    this.view.setAttribute("role", "application");
    this.view.setAttribute("aria-label", caption.textContent ?? "");
    this.followPointer();
    onKeys(this.view, {
      ArrowLeft: () => this.step(-1),
      ArrowRight: () => this.step(1),
      Home: () => this.point(this.range[0]),
      End: () => this.point(this.range[1]),
      "+": () => this.zoomBy(0.5),
      "=": () => this.zoomBy(0.5),
      "-": () => this.zoomBy(2),
      Escape: () => this.zoom(...this.whole),
    });
    const legend = make("div", "tools", ...this.data.lines.map((line) => this.makeSwitch(line)), this.reset);
    const help = make("p", "remark", "Drag to zoom. Keys: arrows read points, + and - zoom, Escape resets.");
    caption.after(legend, make("div", "panel", this.view, this.readout), help);
    onResize(this.view, () => this.draw());
  }

  /** @param {LineData} line */
  colourOf(line) {
    return line.isLimit ? "limit" : `series-${this.data.lines.indexOf(line) % LINE_COLOURS}`;
  }

  /** @param {LineData} line */
  makeSwitch(line) {
    const button = makeButton(line.name, () => {
      if (!this.shown.delete(line)) this.shown.add(line);
      button.setAttribute("aria-pressed", String(this.shown.has(line)));
      this.draw();
    });
    button.className = `key ${this.colourOf(line)}`;
    button.setAttribute("aria-pressed", "true");
    return button;
  }

  followPointer() {
    /** @type {number | null} */
    let start = null;
    const band = make("div", "band");
    const pixelOf = (/** @type {PointerEvent} */ event) => event.clientX - this.view.getBoundingClientRect().left;
    const endDrag = () => {
      start = null;
      band.remove();
    };
    this.view.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      start = pixelOf(event);
      this.view.setPointerCapture(event.pointerId);
    });
    this.view.addEventListener("pointermove", (event) => {
      const pixel = pixelOf(event);
      this.point(this.plot.valueAt(pixel));
      if (start === null) return;
      place(band, Math.min(start, pixel) / this.view.clientWidth, Math.abs(pixel - start) / this.view.clientWidth);
      this.view.append(band);
    });
    this.view.addEventListener("pointerup", (event) => {
      const ends = d3.sort([start ?? pixelOf(event), pixelOf(event)]);
      endDrag();
      if (ends[1] - ends[0] >= SHORTEST_DRAG_PIXELS) this.zoom(this.plot.valueAt(ends[0]), this.plot.valueAt(ends[1]));
    });
    this.view.addEventListener("pointercancel", endDrag);
  }

  draw() {
    const lines = this.data.lines.filter((line) => this.shown.has(line));
    this.plot = new Plot(this.data, lines, this.range, this.view.clientWidth);
    const draw = (this.data.stacked ? this.plot.drawBars : this.plot.drawLine).bind(this.plot);
    const drawn = this.plot.clipped(lines.map((line) => draw(line, this.colourOf(line))));
    // The view box lets the picture shrink on paper, where no script draws it again.
    const viewBox = `0 0 ${this.view.clientWidth} ${PLOT_HEIGHT}`;
    const picture = makeSvg("svg", { viewBox, "aria-hidden": "true" }, this.plot.drawAxes(), drawn, this.marks);
    this.view.replaceChildren(picture);
    this.reset.hidden = this.range[0] === this.whole[0] && this.range[1] === this.whole[1];
    this.point(this.cursor ?? this.range[1]);
  }

  /**
   * Moves the cursor to the nearest point in range, and reads each line's point there. A line with none there is read
   * at its nearest, whose place is then given too.
   * @param {number} near
   */
  point(near) {
    const { xTitle, xUnit, yUnit } = this.data;
    const [from, to] = this.range;
    const nearest = this.data.lines.flatMap((line) => {
      const [start, end] = [d3.bisectLeft(line.x, from), d3.bisectRight(line.x, to)];
      if (!this.shown.has(line) || start === end) return [];
      const index = d3.bisectCenter(line.x, near, start, end);
      return [{ line, x: line.x[index], y: line.y[index] }];
    });
    this.cursor = d3.least(nearest, ({ x }) => Math.abs(x - near))?.x ?? null;
    this.marks.replaceChildren();
    this.readout.replaceChildren();
    if (this.cursor === null) return;
    const at = this.plot.x(this.cursor);
    this.marks.append(makeSvg("line", { x1: at, x2: at, y1: this.plot.top, y2: this.plot.bottom }));
    this.readout.append(make("strong", "", `${xTitle} ${formatQuantity(this.cursor, xUnit)}`));
    for (const { line, x, y } of nearest) {
      const colour = this.colourOf(line);
      const where = x === this.cursor ? "" : ` at ${formatQuantity(x, xUnit)}`;
      const dot = makeSvg("circle", { class: colour, cx: this.plot.x(x), cy: this.plot.y(y), r: 4.5 });
      if (!this.data.stacked) this.marks.append(dot);
      const amount = make("b", "", formatQuantity(y, yUnit));
      this.readout.append(" ", make("span", `key ${colour}`, `${line.name} `, amount, where));
    }
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const from = this.cursor ?? this.range[0];
    const beside = [...this.shown].map(
      ({ x }) => x[direction > 0 ? d3.bisectRight(x, from) : d3.bisectLeft(x, from) - 1],
    );
    const next = direction > 0 ? d3.min(beside) : d3.max(beside);
    if (next === undefined) return;
    const half = (this.range[1] - this.range[0]) / 2;
    if (next < this.range[0] || next > this.range[1]) this.zoom(next - half, next + half);
    this.point(next);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    const [from, to] = this.range;
    const centre = this.cursor ?? (from + to) / 2;
    this.zoom(centre - ((to - from) * factor) / 2, centre + ((to - from) * factor) / 2);
  }

  /**
   * A range that sticks out of the whole is moved back in.
   * @param {number} from
   * @param {number} to
   */
  zoom(from, to) {
    const [first, last] = this.whole;
    if ((to - from) * MOST_ZOOM < last - first) return;
    if (to - from >= last - first) this.range = this.whole;
    else if (from < first) this.range = [first, first + to - from];
    else this.range = to > last ? [last - (to - from), last] : [from, to];
    this.draw();
  }
}
