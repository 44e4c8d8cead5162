// The editor of a correction.
"use strict";

document.addEventListener("htmx:afterSettle", ({ detail: { target } }) => {
  if (target.id === "dialog") target.querySelectorAll(".editor textarea").forEach(showFirstChange);
  if (target.id !== "correction") return;
  target.querySelector(".bad")?.scrollIntoView({ block: "nearest" });
  showProposedSummaries(target);
});

// Puts the caret where the proposal first differs from the memory. Focusing again scrolls there.
function showFirstChange(editor) {
  const at = [...editor.value].slice(0, Number(editor.dataset.firstChange)).join("").length;
  editor.setSelectionRange(at, at);
  editor.blur();
  editor.focus();
}

// A summary follows the text until the person edits it. Only then has it a name, and is sent.
function showProposedSummaries(preview) {
  for (const field of all("[data-summary]:not([name])")) {
    const proposed = preview.querySelector(`[data-proposed="${CSS.escape(field.dataset.summary)}"]`);
    if (proposed && proposed.value !== field.value) field.value = proposed.value;
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-summary]")) target.name = `summary ${target.dataset.summary}`;
  if (target.name === "keep_summaries") for (const field of all("[data-summary]")) field.disabled = target.checked;
});

// Escape must not throw away what was typed.
document.addEventListener("cancel", (event) => {
  const editor = event.target.querySelector("textarea");
  if (editor?.value !== editor?.defaultValue || event.target.querySelector("[data-summary][name]")) event.preventDefault();
}, true);
