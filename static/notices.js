// Notices stack, so that each of several quick decisions keeps its own Undo.
"use strict";

const notices = document.getElementById("notice");
const MOST_NOTICES = 3;
const LINGERS_MS = 8000;

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target === document.body) detail.target = notices;
});

// The newest notice stays until it is closed. An earlier one goes after a while, unless it is being used.
function letGo(notice) {
  setTimeout(() => (notice.matches(":hover, :focus-within") ? letGo(notice) : notice.remove()), LINGERS_MS);
}

notices.addEventListener("htmx:afterSettle", ({ detail }) => {
  const [newest, source] = [notices.lastElementChild, detail.requestConfig.elt];
  const undone = source.closest(".notice");
  undone?.remove();
  newest.classList.toggle("undone", Boolean(undone) && !newest.matches(".failed"));
  // A message for the agent stays until it is closed, since it cannot be shown again.
  source.closest("dialog:not(:has([data-copy]))")?.close();
  if (!newest.matches(".failed")) source.closest("dialog[open] .callout")?.replaceChildren(newest.querySelector(".said").textContent);
  const earlier = newest.previousElementSibling;
  if (earlier?.querySelector("form") || earlier?.matches(".failed")) letGo(earlier);
  else earlier?.remove();
  while (notices.children.length > MOST_NOTICES) notices.firstElementChild.remove();
});

// An earlier notice's Undo would seem to be for what is confirmed in a dialog, and may no longer be possible.
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  const isConfirmed = isAction(detail) && detail.xhr.status === 200 && detail.requestConfig.elt.matches("dialog form");
  if (isConfirmed) notices.replaceChildren();
});

document.addEventListener("htmx:sendError", () => {
  if (notices.querySelector(".offline")) return;
  const notice = document.createElement("p");
  notice.className = "notice failed offline";
  notice.textContent = "The dashboard is not answering. Start it again with: mnemon-gc serve";
  notices.append(notice);
});

document.addEventListener("htmx:beforeOnLoad", () => notices.querySelector(".offline")?.remove());
