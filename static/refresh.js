// Keeps #page current. A refresh changes only what differs, so it takes nothing that a person is doing.
"use strict";

const page = document.getElementById("page");
const address = () => location.pathname + location.search;
const refresh = () => htmx.trigger(document.body, "changed");

// An action is a POST that answers with a notice. Other POSTs name their own target.
const isAction = ({ requestConfig: { verb, elt } }) => verb === "post" && !elt.hasAttribute("hx-target");

let actionsUnderWay = 0;
// Whether the page lacks the result of an action, and whether the refresh that is under way will lack it too.
let isBehind = false;
let isRefreshStale = false;

document.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (detail.requestConfig.elt === page) isRefreshStale = actionsUnderWay > 0;
  if (!isAction(detail)) return;
  actionsUnderWay++;
  isBehind = isRefreshStale = true;
  detail.xhr.addEventListener("loadend", () => {
    actionsUnderWay--;
    isRefreshStale = true;
    refresh();
  });
});

// Each action is followed by a refresh of its own, so the reply's event would only ask for a stale one.
document.addEventListener("changed", (event) => actionsUnderWay && event.stopPropagation(), true);

// A search changes the address, which a refresh must follow.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt === page) detail.path = address();
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful && detail.elt.matches("[data-keeps-address]")) {
    history.replaceState(null, "", detail.pathInfo.finalRequestPath);
  }
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target !== page) return;
  const hasMovedOn = detail.pathInfo.requestPath !== address();
  if (isRefreshStale || hasMovedOn) detail.shouldSwap = false;
  else isBehind = false;
  if (hasMovedOn) refresh();
});

// A refresh that fails brings nothing, so nothing may go on waiting for it.
page.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.requestConfig.elt !== page || detail.successful) return;
  isBehind = false;
  for (const card of document.querySelectorAll(".card[aria-busy]")) card.removeAttribute("aria-busy");
});

// Findings that come during an inspection refresh only a page that asks for them, and only now and then.
// htmx's own throttle would also swallow the page's other triggers.
let lastFinding = 0;

document.addEventListener("finding", (event) => {
  if (document.querySelector("[data-live]") && Date.now() - lastFinding > 2000) lastFinding = Date.now();
  else event.stopPropagation();
}, true);

// An agent or a command may have changed something while the person was in another window.
window.addEventListener("focus", refresh);

// Back may bring the page as it was left, with another store in the picker and decisions since made.
window.addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const form of document.querySelectorAll("[data-submit-on-change]")) form.reset();
  refresh();
});

// The fields that hold what a person has typed, ticked or chosen, until their form has been acted on.
const edited = new WeakSet();

document.addEventListener("input", ({ target }) => edited.add(target));

document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.xhr.status !== 200 || detail.requestConfig.verb !== "post") return;
  for (const field of detail.requestConfig.elt.elements ?? []) edited.delete(field);
});

Idiomorph.defaults.callbacks.beforeNodeMorphed = (node, fresh) => !(edited.has(node) && node.name === fresh.name);
Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name) => name !== "open" && name !== "aria-expanded";

// A morph can turn a button into one that sends nothing, and htmx keeps its old listener.
document.addEventListener("htmx:confirm", (event) => {
  if (!event.detail.elt.hasAttribute(`hx-${event.detail.verb}`)) event.preventDefault();
});
