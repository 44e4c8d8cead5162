// The editor of a correction.
"use strict";

document.addEventListener("htmx:afterSettle", ({ detail: { target } }) => {
  if (target.id === "dialog") target.querySelectorAll(".editor textarea").forEach(showFirstChange);
  if (target.id !== "correction") return;
  target.querySelector(".bad")?.scrollIntoView({ block: "nearest" });
  showProposedSummaries(target);
});

// Selects the flagged words, or puts the caret where the proposal differs. Focusing again scrolls there.
function showFirstChange(editor) {
  const { flagged = "", firstChange } = editor.dataset;
  const found = flagged ? editor.value.indexOf(flagged) : -1;
  const change = [...editor.value].slice(0, Number(firstChange)).join("").length;
  const at = found >= 0 ? found : change;
  editor.setSelectionRange(at, at);
  editor.blur();
  editor.focus();
  if (found >= 0) editor.setSelectionRange(at, at + flagged.length);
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

function hasUnsavedText() {
  const editor = document.querySelector(".editor textarea");
  return editor?.value !== editor?.defaultValue || Boolean(document.querySelector("[data-summary][name]"));
}

// Escape must not throw away what was typed. A browser lets a dialog refuse to close only once, so the key is stopped.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing || !hasUnsavedText()) return;
  event.preventDefault();
  const cancel = document.querySelector(".editor [data-close]");
  cancel.textContent = "Discard what I typed";
  cancel.focus();
});

window.addEventListener("beforeunload", (event) => hasUnsavedText() && event.preventDefault());
