/* exported Plot */

const PLOT_HEIGHT = 280;
const PLOT_MARGIN = { top: 14, right: 32, bottom: 44, left: 76 };
const PIXELS_PER_TICK = 110;
const MOST_MARKED_POINTS = 60;
const BAR_SHARE = 0.7;
const WIDEST_BAR_PIXELS = 160;

/** Where the values of some lines lie in a picture, between two values of x. */
class Plot {
  /**
   * @param {ChartData} data
   * @param {LineData[]} lines
   * @param {[number, number]} range
   * @param {number} width In pixels.
   */
  constructor(data, lines, [from, to], width) {
    this.data = data;
    this.lines = lines;
    const margin = data.stacked ? 0.5 : from < to ? 0 : 1;
    this.from = from - margin;
    this.to = to + margin;
    this.left = PLOT_MARGIN.left;
    this.right = Math.max(width - PLOT_MARGIN.right, this.left + 1);
    this.top = PLOT_MARGIN.top;
    this.bottom = PLOT_HEIGHT - PLOT_MARGIN.bottom;
    const values = lines.flatMap((line) => d3.range(...this.indicesOf(line)).map((at) => this.topOf(line, at)));
    const lowest = Math.min(d3.min(values) ?? 0, 0);
    const highest = Math.max(d3.max(values) ?? 0, 0);
    const round = d3.nice(lowest, highest > lowest ? highest : 1, 5);
    this.lowest = round[0];
    this.highest = round[1];
  }

  /**
   * The height of a point: its value, or in a stack the sum with the lines before it.
   * @param {LineData} line
   * @param {number} index
   */
  topOf(line, index) {
    const stack = this.data.stacked ? this.lines.slice(0, this.lines.indexOf(line) + 1) : [line];
    return stack.reduce((sum, part) => sum + part.y[index], 0);
  }

  /** @param {number} value */
  x(value) {
    return this.left + ((value - this.from) / (this.to - this.from)) * (this.right - this.left);
  }

  /** @param {number} value */
  y(value) {
    return this.bottom - ((value - this.lowest) / (this.highest - this.lowest)) * (this.bottom - this.top);
  }

  /** @param {number} pixel */
  valueAt(pixel) {
    const share = Math.min(Math.max((pixel - this.left) / (this.right - this.left), 0), 1);
    return this.from + share * (this.to - this.from);
  }

  /**
   * The start and end of the points in range, and for a joined line one more on each side.
   * @param {LineData} line
   * @returns {[number, number]}
   */
  indicesOf(line) {
    const more = this.data.pointsOnly ? 0 : 1;
    const start = Math.max(d3.bisectLeft(line.x, this.from) - more, 0);
    return [start, Math.min(d3.bisectRight(line.x, this.to) + more, line.x.length)];
  }

  drawAxes() {
    const { xUnit, yUnit, xTitle } = this.data;
    const axes = makeSvg("g", { class: "axes" });
    const ticks = (/** @type {number[]} */ values, /** @type {Unit} */ unit) =>
      unit === "count" || unit === "size" ? values.filter(Number.isInteger) : values;
    for (const value of ticks(d3.ticks(this.lowest, this.highest, 5), yUnit)) {
      const y = this.y(value);
      axes.append(
        makeSvg("line", { class: value === 0 ? "zero" : "", x1: this.left, x2: this.right, y1: y, y2: y }),
        makeSvg("text", { class: "y", x: this.left - 10, y: y + 4 }, formatTick(value, yUnit)),
      );
    }
    const count = Math.max((this.right - this.left) / PIXELS_PER_TICK, 2);
    for (const value of ticks(d3.ticks(this.from, this.to, count), xUnit)) {
      axes.append(makeSvg("text", { class: "x", x: this.x(value), y: this.bottom + 20 }, formatTick(value, xUnit)));
    }
    axes.append(makeSvg("text", { class: "title", x: (this.left + this.right) / 2, y: PLOT_HEIGHT - 6 }, xTitle));
    return axes;
  }

  /**
   * One path however many points there are: a dot is a stroke of no length with round ends.
   * @param {LineData} line
   * @param {string} colour A class.
   */
  drawLine(line, colour) {
    const points = d3
      .range(...this.indicesOf(line))
      .map((index) => `${this.x(line.x[index]).toFixed(1)} ${this.y(line.y[index]).toFixed(1)}`);
    const few = points.length <= MOST_MARKED_POINTS;
    const group = makeSvg("g", { class: `line ${colour}` });
    if (!this.data.pointsOnly) group.append(makeSvg("path", { d: `M${points.join("L")}` }));
    if (this.data.pointsOnly || (few && !line.isLimit)) {
      const dots = points.map((point) => `M${point}h0`).join("");
      group.append(makeSvg("path", { class: few ? "dots" : "dots many", d: dots }));
    }
    return group;
  }

  /**
   * @param {LineData} line
   * @param {string} colour A class.
   */
  drawBars(line, colour) {
    const width = Math.min((this.x(1) - this.x(0)) * BAR_SHARE, WIDEST_BAR_PIXELS);
    const bars = d3.range(...this.indicesOf(line)).map((index) => {
      const top = this.topOf(line, index);
      const height = this.y(top - line.y[index]) - this.y(top);
      return makeSvg("rect", { x: this.x(line.x[index]) - width / 2, y: this.y(top), width, height });
    });
    return makeSvg("g", { class: `bars ${colour}` }, ...bars);
  }

  /** @param {SVGElement[]} lines Cut off just outside the axes, so that a dot on the edge stays whole. */
  clipped(lines) {
    const [x, width] = [this.left - 5, this.right - this.left + 10];
    return makeSvg("svg", { x, width, height: PLOT_HEIGHT, viewBox: `${x} 0 ${width} ${PLOT_HEIGHT}` }, ...lines);
  }
}
