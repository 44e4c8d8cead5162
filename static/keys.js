// Keyboard review. A key presses the control that names it in aria-keyshortcuts.
"use strict";

const cards = () => all("article.card");
const currentCard = () => document.activeElement.closest("article.card");

// The ids of the cards before a refresh, and of the one that the person was on.
let before = { ids: [], current: null };
// The card from which the open dialog was opened, or on which a button was last pressed.
let lastUsed = null;
// Set by an undo, which puts the focus on the card that it brings back.
let isUndoing = false;
// A key that was pressed before the last action's result was shown, and that waits for it.
let waitingKey = null;

function focusCard(card) {
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

// A layout without Latin letters, such as Russian, goes by the key's place. Caps Lock changes nothing.
function keyOf(event) {
  const { key, code } = event;
  const letter = /^[a-z]$/i.test(key) ? key : /^[^ -~]$/.test(key) && /^Key(.)$/.exec(code)?.[1];
  const isCapital = event.shiftKey || (key !== key.toLowerCase() && !event.getModifierState("CapsLock"));
  return !letter ? key : isCapital ? letter.toUpperCase() : letter.toLowerCase();
}

// Undo belongs to the newest notice that is not itself the result of one.
function controlFor(key) {
  const scope = key === "u" ? all(".notice:not(.undone)").at(-1) : /^[a-z]$/.test(key) ? currentCard() : document;
  return scope?.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
}

document.addEventListener("keydown", (event) => {
  const dialog = document.querySelector("dialog[open]");
  const isChord = event.ctrlKey || event.metaKey;
  if (event.key === "Enter" && isChord && !event.repeat) {
    const confirm = dialog?.querySelector('[aria-keyshortcuts="Control+Enter"]');
    if (confirm) event.preventDefault();
    confirm?.click();
  }
  if (dialog || isChord || event.altKey || event.target.matches("input:not([type=checkbox]), select, textarea")) return;
  const key = keyOf(event);
  if (key === "j" || key === "k") {
    const at = cards().indexOf(currentCard() ?? document.getElementById(lastUsed));
    focusCard(cards()[Math.max(at + (key === "j" ? 1 : -1), 0)]);
    return;
  }
  // A held key must not decide cards that nobody has read.
  if (event.repeat) return;
  if (isBehind && (key === "u" || key === "P")) {
    waitingKey = key;
    return;
  }
  const control = controlFor(key);
  if (!control) return;
  event.preventDefault();
  if (control.type === "search") control.focus();
  else control.click();
});

document.addEventListener("htmx:beforeSend", ({ detail }) => {
  const source = detail.requestConfig.elt;
  lastUsed = source.closest("article.card")?.id ?? lastUsed;
  if (isAction(detail)) isUndoing = Boolean(source.closest(".notice"));
});

page.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target !== page) return;
  // A pressed button is disabled, and so has lost the focus.
  const isLost = document.activeElement === document.body;
  before = { ids: cards().map(({ id }) => id), current: currentCard()?.id ?? (isLost ? lastUsed : null) };
});

page.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (detail.target !== page) return;
  const { ids, current } = before;
  const returned = isUndoing && cards().find(({ id }) => !ids.includes(id));
  const following = ids.slice(ids.indexOf(current)).map((id) => document.getElementById(id));
  const next = ids.includes(current) && (following.find(Boolean) ?? cards().at(-1));
  if (returned || (next && next !== currentCard())) focusCard(returned || next);
  else if (document.activeElement === document.body) page.focus({ preventScroll: true });
  const key = waitingKey;
  isUndoing = false;
  lastUsed = waitingKey = null;
  if (key) setTimeout(() => controlFor(key)?.click());
});
