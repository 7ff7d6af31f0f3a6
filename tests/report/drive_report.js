// Appended to a report: uses it as a reader would, and logs what it saw. QUERY is what to search for.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const cells = (index) => all("#task-table tbody tr").map((row) => row.cells[index].textContent);
  const buttons = all("#task-table th button");
  const labels = buttons.findIndex((button) => button.textContent === "training labels");
  const sortByLabels = () => {
    buttons[labels].click();
    return cells(labels).map((text) => Number(text.replaceAll(",", "")));
  };

  for (const choice of all("select")) {
    choice.selectedIndex = choice.length - 1;
    choice.dispatchEvent(new Event("change"));
  }
  const seen = {
    elements: all("*").length,
    plots: all("#plots svg").length,
    images: all("#images svg").map((image) => image.getAttribute("viewBox")),
    foreign_elements: all("img, main script").length,
    broken_shapes: all("svg").filter((picture) => /NaN|undefined/.test(picture.outerHTML)).length,
  };
  for (const button of buttons) button.click();
  seen.ascending = sortByLabels();
  seen.descending = sortByLabels();

  const search = document.querySelector("input[type=search]");
  search.value = QUERY;
  search.dispatchEvent(new Event("input"));
  seen.found = cells(0);
  console.log(`seen ${JSON.stringify(seen)}`);
}
