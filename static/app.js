// The little that htmx leaves to do: dialogs, folds, presses and field states.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];

document.addEventListener("htmx:afterSettle", ({ detail: { target } }) => {
  if (target.id === "dialog") target.querySelector("dialog")?.showModal();
  if (target.matches(".says")) {
    target.previousElementSibling.setAttribute("aria-invalid", Boolean(target.querySelector(".error")));
  }
});

document.addEventListener("close", ({ target }) => {
  target.remove();
  if (document.activeElement === document.body) page.focus({ preventScroll: true });
}, true);

// Escape must not look as if it stopped a purge that is under way.
document.addEventListener("cancel", (event) => event.target.querySelector(".htmx-request") && event.preventDefault(), true);

document.addEventListener("htmx:beforeRequest", async ({ detail }) => {
  const bar = detail.elt.matches("dialog form") && detail.elt.querySelector("[data-progress-from]");
  while (bar) {
    await new Promise((resume) => setTimeout(resume, 500));
    if (!detail.elt.matches(".htmx-request")) return;
    bar.value = (await (await fetch(bar.dataset.progressFrom)).json()).fraction;
  }
});

// One press makes one request. The second click of a double click may even land on the next card's button.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button[hx-post], form[hx-post] button");
  if (!button || !(event.detail > 1 || button.closest("[aria-busy], form.htmx-request, button.htmx-request"))) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

// A card that is being decided takes no other decision until the refresh shows the result.
document.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (isAction(detail)) detail.requestConfig.elt.closest("article.card")?.setAttribute("aria-busy", "true");
});

document.addEventListener("click", ({ target }) => {
  const [closer, unfold] = [target.closest("[data-close]"), target.closest(".unfold")];
  closer?.closest("dialog")?.close();
  closer?.closest(".notice")?.remove();
  unfold?.setAttribute("aria-expanded", unfold.getAttribute("aria-expanded") === "false");
  if (unfold?.getAttribute("aria-expanded") === "false") unfold.scrollIntoView({ block: "nearest" });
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

// The server sends secrets only to a page whose address asks for them.
document.querySelector("[data-reveal]")?.addEventListener("click", () => {
  const asked = new URL(location);
  if (asked.searchParams.has("reveal")) asked.searchParams.delete("reveal");
  else asked.searchParams.set("reveal", "1");
  location.replace(asked);
});

document.addEventListener("input", () => {
  for (const message of all("[data-clear-on-input]")) message.textContent = "";
});

document.addEventListener("change", ({ target }) => target.closest("[data-submit-on-change]")?.submit());
