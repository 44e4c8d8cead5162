// Keyboard review. A key presses the control that names it in aria-keyshortcuts.
"use strict";

const cards = () => [...document.querySelectorAll("article.card")];
const currentCard = () => document.activeElement.closest("article.card");

// Where the person was when they acted, until the refreshed page is there to return to.
let place = null;
// The cards that were there before an undo, which puts the focus on the one that it brings back.
let beforeUndo = null;
// The card from which the open dialog was opened.
let opener = null;
// An undo that was pressed before the action's refresh had come, and that waits for it.
let isUndoWaiting = false;

function focusCard(card) {
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.closest("dialog.editor form")?.requestSubmit();
  const typing = event.target.matches("input:not([type=checkbox]), select, textarea");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.key === "j" || event.key === "k") {
    focusCard(cards()[Math.max(cards().indexOf(currentCard()) + (event.key === "j" ? 1 : -1), 0)]);
    return;
  }
  isUndoWaiting = Boolean(place) && event.key === "u" && (isUndoWaiting || !event.repeat);
  // A held key must not decide cards that nobody has read.
  if (event.repeat || place) return;
  const scope = "uPXMRD/".includes(event.key) ? document : currentCard();
  const control = scope?.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.type === "search") control.focus();
  else control.click();
});

document.addEventListener("htmx:beforeRequest", ({ detail }) => {
  const acting = detail.requestConfig.verb === "post" && detail.elt.closest("article.card");
  if (detail.target.id === "dialog") opener = detail.elt.closest("article.card");
  const card = acting || (detail.elt.id === "page" && (document.querySelector("dialog[open]") ? opener : currentCard()));
  if (card && !place) place = { id: card.id, index: cards().indexOf(card) };
  if (acting) acting.setAttribute("aria-busy", "true");
  if (detail.elt.closest(".notice")) beforeUndo = new Set(cards().map(({ id }) => id));
});

document.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (detail.target.id !== "page") return;
  const returned = beforeUndo && cards().find(({ id }) => !beforeUndo.has(id));
  const stayed = place && (document.getElementById(place.id) ?? cards()[Math.min(place.index, cards().length - 1)]);
  if (returned || stayed) focusCard(returned || stayed);
  else if (document.activeElement === document.body) detail.target.focus({ preventScroll: true });
  place = beforeUndo = null;
  if (isUndoWaiting) document.querySelector("[aria-keyshortcuts=u]")?.click();
  isUndoWaiting = false;
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status !== 200 && !detail.xhr.getResponseHeader("HX-Trigger") && detail.elt.id !== "inspection") {
    place = null;
    isUndoWaiting = false;
    detail.elt.closest("[aria-busy]")?.removeAttribute("aria-busy");
  }
});
