// The little that htmx leaves to do: dialogs, selection, and field states.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];

document.addEventListener("htmx:afterSettle", (event) => {
  const target = event.detail.target;
  if (target.id === "page") showSelection();
  if (target.id === "dialog") target.querySelector("dialog")?.showModal();
  if (target.id === "dialog") target.querySelectorAll(".editor textarea").forEach(showFirstChange);
  if (target.id === "correction") target.querySelector(".bad")?.scrollIntoView({ block: "nearest" });
  // An earlier notice's Undo would seem to be for the message.
  if (target.id === "dialog" && target.querySelector("[data-copy]")) document.getElementById("notice").replaceChildren();
  if (target.id === "correction") showProposedSummaries(target);
  if (target.id === "notice") document.querySelector("dialog[open]")?.close();
  if (target.matches(".says")) {
    target.previousElementSibling.setAttribute("aria-invalid", Boolean(target.querySelector(".error")));
  }
});

// Puts the caret where the proposal first differs from the memory. Focusing again scrolls there.
function showFirstChange(editor) {
  const shown = (side) => editor.form.querySelector(`#correction ${side} .text`).textContent;
  const heading = Math.max(shown(".new").length - editor.value.length, 0); // The editor leaves it out.
  const before = shown(".old").slice(heading);
  let at = 0;
  while (at < editor.value.length && editor.value[at] === before[at]) at++;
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

// The browser may refuse the clipboard. The message is then left selected, for the person to copy.
document.addEventListener("click", async (event) => {
  const section = event.target.closest("[data-copy]")?.closest("section");
  if (!section) return;
  const [message, status] = [section.querySelector("pre"), section.querySelector("[role=status]")];
  try {
    await navigator.clipboard.writeText(message.textContent);
    status.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(message);
    status.textContent = "Selected. Copy it with your keyboard.";
  }
});

document.addEventListener("htmx:sendError", () => {
  const notice = document.createElement("p");
  notice.className = "notice failed offline";
  notice.textContent = "The dashboard is not answering. Start it again with: mnemon-gc serve";
  document.getElementById("notice").replaceChildren(notice);
});

document.addEventListener("htmx:afterRequest", (event) => {
  if (!event.detail.successful) return;
  document.querySelector(".offline")?.remove();
  if (event.detail.elt.matches("[data-keeps-address]")) {
    history.replaceState(null, "", event.detail.pathInfo.finalRequestPath);
  }
});

// Findings that come during an inspection refresh only a page that asks for them, and only now and then.
// htmx's own throttle would also swallow the page's other triggers.
let lastFinding = 0;

document.addEventListener("finding", (event) => {
  if (document.querySelector("[data-live]") && Date.now() - lastFinding > 2000) lastFinding = Date.now();
  else event.stopPropagation();
}, true);

// A refresh would remove a pressed button, and its notice would be lost. The reply refreshes the page anyway.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const isActing = document.querySelector("#page :is(button, .callout)[hx-post].htmx-request");
  if (detail.target.id === "page" && isActing) detail.shouldSwap = false;
});

// A refresh must follow the address, which a search changes.
document.addEventListener("htmx:configRequest", (event) => {
  if (event.detail.elt.id === "page") event.detail.path = location.pathname + location.search;
});

document.addEventListener("click", (event) => {
  const closer = event.target.closest("[data-close]");
  closer?.closest("dialog")?.close();
  closer?.closest(".notice")?.remove();
});

// The server sends secrets only to a page whose address asks for them.
document.querySelector("[data-reveal]")?.addEventListener("click", () => {
  const address = new URL(location);
  if (address.searchParams.has("reveal")) address.searchParams.delete("reveal");
  else address.searchParams.set("reveal", "1");
  location.replace(address);
});

document.addEventListener("htmx:beforeRequest", async ({ detail }) => {
  const bar = detail.elt.matches("dialog form") && detail.elt.querySelector("[data-progress-from]");
  while (bar) {
    await new Promise((resume) => setTimeout(resume, 500));
    if (!detail.elt.matches(".htmx-request")) return;
    bar.value = (await (await fetch(bar.dataset.progressFrom)).json()).fraction;
  }
});

document.addEventListener("close", (event) => event.target.remove(), true);

// Escape must not look as if it stopped a purge that is under way, nor throw away what was typed.
document.addEventListener("cancel", (event) => {
  const editor = event.target.querySelector("textarea");
  const isEdited = editor?.value !== editor?.defaultValue || event.target.querySelector("[data-summary][name]");
  if (event.target.querySelector(".htmx-request") || isEdited) event.preventDefault();
}, true);

document.addEventListener("input", () => {
  for (const message of all("[data-clear-on-input]")) message.textContent = "";
});

// The ticked cards, which stay ticked when the page is refreshed around them.
let selected = new Set();
// The server treats cards that were ticked all at once with more care, so that is remembered too.
let isAllSelected = false;

function showSelection() {
  const boxes = all("input[form=bulk]");
  for (const box of boxes) box.checked = selected.has(box.value);
  selected = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
  for (const button of all("[data-needs-selection]")) button.disabled = selected.size === 0;
  isAllSelected &&= selected.size > 0;
  for (const box of all("[data-select-all]")) box.checked = isAllSelected;
}

document.addEventListener("change", (event) => {
  if (event.target.closest("dialog")) return;
  event.target.closest("[data-submit-on-change]")?.submit();
  if (event.target.matches("[data-select-all]")) isAllSelected = event.target.checked;
  const isChosen = (box) => (event.target.matches("[data-select-all]") ? event.target : box).checked;
  selected = new Set(all("input[form=bulk]").filter(isChosen).map((box) => box.value));
  showSelection();
});

// A long memory scrolls in its box. It opens at what changed, and takes the focus so that keys can scroll it.
function reachLongTexts() {
  for (const text of all(".text:not([tabindex])")) {
    if (text.scrollHeight <= text.clientHeight + 1) continue;
    text.tabIndex = 0;
    const changed = text.querySelector("mark")?.getBoundingClientRect();
    if (changed) text.scrollTop = changed.top - text.getBoundingClientRect().top - text.clientHeight / 2;
  }
}

document.addEventListener("htmx:afterSettle", reachLongTexts);
window.addEventListener("resize", reachLongTexts);
reachLongTexts();
