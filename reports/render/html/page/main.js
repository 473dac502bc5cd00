// The page is whole without this script, which adds sorting and searching and draws the figures.

document.querySelectorAll(".table").forEach(enhanceTable);

document.querySelectorAll("figure").forEach((figure, index) => {
  const caption = figure.querySelector("figcaption");
  const json = figure.querySelector("template")?.content.textContent;
  if (!caption || !json) return;
  const data = JSON.parse(json);
  const drawing = figure.classList.contains("tree") ? new Icicle(data, `tree${index}`) : new Chart(data);
  drawing.mountAfter(caption);
  figure.querySelector("details")?.removeAttribute("open");
});
