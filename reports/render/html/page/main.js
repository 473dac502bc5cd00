// The page is whole without this script, which adds sorting and searching and draws the figures.

document.querySelectorAll(".table").forEach(enhanceTable);

document.querySelectorAll("figure").forEach((figure, index) => {
  const caption = figure.querySelector("figcaption");
  const json = figure.querySelector("template")?.content.textContent;
  if (!caption || !json) return;
  const data = JSON.parse(json);
  if (figure.classList.contains("tree")) new Icicle(data, `tree${index}`).mountAfter(caption);
  else if (figure.classList.contains("paths")) new PathGraph(data).mountAfter(caption);
  else new Chart(data).mountAfter(caption);
  figure.querySelector("details")?.removeAttribute("open");
});

// On paper nothing can be pointed at, so the table beneath an icicle gives the names that its cells have no room for.
window.addEventListener("beforeprint", () => {
  document.querySelectorAll(".tree details").forEach((table) => table.setAttribute("open", ""));
});

startExplorer();
