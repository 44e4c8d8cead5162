// The ticked cards, which stay ticked when the page is refreshed around them.
"use strict";

let selected = new Set();
// The server treats cards that were ticked all at once with more care, even if one was unticked since.
let wasAllSelected = false;

function showSelection() {
  const boxes = all("input[form=bulk]");
  for (const box of boxes) box.checked = selected.has(box.value);
  selected = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
  wasAllSelected &&= selected.size > 0;
  for (const button of all("[data-needs-selection]")) button.disabled = selected.size === 0;
  for (const field of all("#bulk [name=all]")) field.disabled = !wasAllSelected;
  for (const box of all("[data-select-all]")) {
    box.checked = selected.size > 0 && selected.size === boxes.length;
    box.indeterminate = selected.size > 0 && !box.checked;
  }
}

document.addEventListener("change", ({ target }) => {
  const isAll = target.matches("[data-select-all]");
  if (!isAll && !target.matches("input[form=bulk]")) return;
  if (isAll) wasAllSelected = target.checked;
  selected = new Set(all("input[form=bulk]").filter((box) => (isAll ? target : box).checked).map((box) => box.value));
  showSelection();
});

page.addEventListener("htmx:afterSettle", showSelection);
