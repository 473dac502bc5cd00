/* exported formatQuantity, formatChange, formatShare, formatTick, quantityIn */

const SIZE_UNITS = ["B", "KB", "MB", "GB", "TB"];
const SUFFIXES = { size: "", count: "", milliseconds: " ms", seconds: " s" };

/** Sizes in bytes and durations in seconds. */
const FACTORS = new Map([
  ...SIZE_UNITS.map((unit, power) => /** @type {const} */ ([unit, 1000 ** power])),
  ...Object.entries({ KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40 }),
  ...Object.entries({ ns: 1e-9, us: 1e-6, "\u00b5s": 1e-6, "\u03bcs": 1e-6, ms: 1e-3, s: 1, m: 60, min: 60, h: 3600 }),
]);

/**
 * @param {number} value
 * @param {number} decimals At most.
 */
function withCommas(value, decimals) {
  return value.toLocaleString("en-US", { maximumFractionDigits: decimals });
}

/** @param {number} bytes */
function sizePower(bytes) {
  let power = 0;
  while (power + 1 < SIZE_UNITS.length && Math.abs(bytes) >= 999.95 * 1000 ** power) ++power;
  return power;
}

/**
 * Sizes read as they do in the rest of the report.
 * @param {number} value
 * @param {Unit} unit
 */
function formatQuantity(value, unit) {
  if (unit !== "size") return withCommas(value, Math.abs(value) < 1000 ? 3 : 1) + SUFFIXES[unit];
  const power = sizePower(value);
  return `${(value / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${SIZE_UNITS[power]}`;
}

/**
 * @param {number} change
 * @param {Unit} unit
 */
function formatChange(change, unit) {
  return (change > 0 ? "+" : "") + formatQuantity(change, unit);
}

/**
 * @param {number} part
 * @param {number} whole
 */
function formatShare(part, whole) {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return percent > 0 && percent < 1 ? "<1%" : `${percent.toFixed(0)}%`;
}

/**
 * With all the digits that tell a round number from its neighbours on an axis.
 * @param {number} value
 * @param {Unit} unit
 */
function formatTick(value, unit) {
  if (unit !== "size") return withCommas(value || 0, 6) + SUFFIXES[unit];
  const power = sizePower(value);
  return `${withCommas(value / 1000 ** power || 0, 6)} ${SIZE_UNITS[power]}`;
}

/**
 * The value that a cell starts with: "~+1.2 MB", "1,200", "<1%", "2 min 5 s", "0x7f10". NaN if there is none.
 * @param {string} cell
 */
function quantityIn(cell) {
  if (/^0x[\da-f]+$/i.test(cell)) return Number(cell);
  const start = /^([~<>]?)\s*([+-]?)(?=\d)/.exec(cell);
  if (!start) return NaN;
  const term = /(\d[\d,]*(?:\.\d+)?(?:e[+-]?\d+)?) ?([a-z\u00b5\u03bc]*) ?/iy;
  term.lastIndex = start[0].length;
  let value = 0;
  for (let found = term.exec(cell); found; found = term.exec(cell)) {
    const factor = FACTORS.get(found[2]);
    value += Number(found[1].replaceAll(",", "")) * (factor ?? 1);
    if (factor === undefined || factor < 1 || found[2].endsWith("B")) break;
  }
  // A bound sorts just beside the value that it names.
  const nudge = { "<": 1 - 1e-9, ">": 1 + 1e-9 }[start[1]] ?? 1;
  return (start[2] === "-" ? -value : value) * nudge;
}
