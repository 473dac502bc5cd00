/* exported startExplorer, wholeHeapSearch */

const MILLISECONDS_BETWEEN_POLLS = 120;

/**
 * A link that searches the heap for this text, or outside the explorer none.
 * @param {string} wanted
 */
function wholeHeapSearch(wanted) {
  const form = document.querySelector("form.search");
  if (!(form instanceof HTMLFormElement)) return [];
  const query = new URLSearchParams();
  for (const input of form.querySelectorAll("input"))
    query.set(input.name, input.name === "text" ? wanted : input.value);
  return [makeLink(`/?${query}`, "Search the whole heap")];
}

/**
 * Shows how far the page's question has come, and loads the answer when there is a better one.
 * @param {Element} section
 */
async function followProgress(section) {
  const isProvisional = document.querySelector("header .command") !== null;
  const stop = (/** @type {string} */ why, /** @type {string} */ offer) =>
    section.replaceChildren(
      make("output", "", why),
      makeButton(offer, () => location.reload()),
    );
  section
    .querySelector("button")
    ?.addEventListener("click", () => fetch(`/cancel${location.search}`, { method: "POST" }));
  for (;;) {
    const reply = await fetch(`/progress${location.search}`).catch(() => null);
    if (!reply?.ok) return stop("heaproot explore has ended.", "Try again");
    /** @type {ProgressData} */
    const progress = await reply.json();
    if (progress.state === "gone") return stop("Cancelled.", "Start again");
    if (progress.state === "done" || (progress.state === "provisional" && !isProvisional)) {
      // Loading would take away what the user is typing.
      return document.activeElement instanceof HTMLInputElement
        ? stop("The rest is ready.", "Show it")
        : location.reload();
    }
    const [stage, bar] = [section.querySelector("output"), section.querySelector("progress")];
    if (stage && bar && progress.stage) [stage.value, bar.value] = [progress.stage, progress.share];
    await new Promise((wake) => setTimeout(wake, MILLISECONDS_BETWEEN_POLLS));
  }
}

function startExplorer() {
  const search = document.querySelector(".search input[type=search]");
  if (!(search instanceof HTMLInputElement)) return;
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    search.focus();
    search.select();
  });
  const working = document.querySelector(".working");
  if (working) followProgress(working);
}
