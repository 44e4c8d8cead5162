// The Settings form saves only the fields that the person has touched.
"use strict";

document.addEventListener("input", ({ target }) => {
  const firstShown = target.form?.elements[`was_${target.name}`];
  if (!firstShown) return;
  // Without this to compare with, the server saves the field even if it is back at the value that it first showed.
  firstShown.disabled = true;
  const status = document.getElementById("save-status");
  status.className = "muted";
  status.textContent = "Not saved yet.";
});
