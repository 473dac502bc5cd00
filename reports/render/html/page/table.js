/* exported enhanceTable */

const FEWEST_ROWS_TO_SEARCH = 5;
const COLLATOR = new Intl.Collator("en", { numeric: true });

/**
 * By value if most cells have one, and else by text. Cells without one come last either way, and sums after those.
 * @param {HTMLTableRowElement[]} rows
 * @param {number} column
 * @param {boolean} descending
 */
function sortedRows(rows, column, descending) {
  const sums = rows.filter((row) => row.classList.contains("sum"));
  const keys = d3
    .filter(rows, (row) => !sums.includes(row))
    .map((row) => {
      const cell = row.cells[column];
      const text = (cell.textContent ?? "").trim();
      return { row, text, value: cell.classList.contains("name") ? NaN : quantityIn(text) };
    });
  const byValue = d3.count(keys, (key) => key.value) * 2 > keys.filter((key) => key.text).length;
  const blank = (/** @type {(typeof keys)[0]} */ key) => (byValue ? Number.isNaN(key.value) : !key.text);
  const sign = descending ? -1 : 1;
  const filled = keys.filter((key) => !blank(key));
  filled.sort((a, b) => sign * (byValue ? a.value - b.value : COLLATOR.compare(a.text, b.text)));
  return [...[...filled, ...keys.filter(blank)].map((key) => key.row), ...sums];
}

/**
 * A title sorts one way, then the other, and then restores the report's order.
 * @param {HTMLTableElement} table
 * @param {HTMLTableRowElement[]} rows
 */
function addSorting(table, rows) {
  const titles = [...table.querySelectorAll("th")];
  titles.forEach((title, column) => {
    if (!title.textContent) return;
    const orders = title.classList.contains("number") ? ["descending", "ascending"] : ["ascending", "descending"];
    const sort = () => {
      const order = orders.at(orders.indexOf(title.getAttribute("aria-sort") ?? "") + 1);
      for (const other of titles) other.removeAttribute("aria-sort");
      if (order) title.setAttribute("aria-sort", order);
      table.classList.toggle("sorted", Boolean(order));
      // Emptying the body first spares the browser a search for each row that moves.
      table.tBodies[0].replaceChildren();
      for (const row of order ? sortedRows(rows, column, order === "descending") : rows) table.tBodies[0].append(row);
    };
    // A browser leaves a button blank when it repeats the titles on paper.
    title.replaceChildren(makeButton(title.textContent, sort));
    title.dataset.title = title.textContent;
  });
}

/** @param {HTMLTableRowElement[]} rows */
function makeRowFilter(rows) {
  const texts = rows.map((row) => Array.from(row.cells, (cell) => cell.textContent?.toLowerCase()).join("\t"));
  const status = make("output", "");
  const input = makeSearch("Filter rows", (wanted) => {
    rows.forEach((row, index) => (row.hidden = !texts[index].includes(wanted)));
    const shown = rows.filter((row) => !row.hidden).length;
    status.value = wanted ? `${formatQuantity(shown, "count")} of ${formatQuantity(rows.length, "count")} rows` : "";
  });
  return make("div", "tools", input, status);
}

/** @param {Element} frame */
function enhanceTable(frame) {
  const table = frame.querySelector("table");
  // To sort or filter one page of a list would pass for doing so with all of it.
  if (!table?.tHead || frame.closest(".paged")) return;
  const rows = [...table.tBodies[0].rows];
  if (rows.length > 1) addSorting(table, rows);
  if (rows.length >= FEWEST_ROWS_TO_SEARCH) frame.prepend(makeRowFilter(rows));
}
