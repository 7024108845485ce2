"use strict";
const rule = document.getElementById("rule");
const file = document.getElementById("file");

function filter() {
  const passes = (choice, value) => choice.value === "" || value === undefined || value === choice.value;
  for (const item of document.querySelectorAll(".finding, .kernel")) {
    item.hidden = !passes(rule, item.dataset.rule) || !passes(file, item.dataset.file);
  }
  const all = document.querySelectorAll(".finding").length;
  const shown = document.querySelectorAll(".finding:not([hidden])").length;
  document.getElementById("count").textContent = shown === all ? `(${all})` : `(${shown} of ${all})`;
}

rule.addEventListener("change", filter);
file.addEventListener("change", filter);
// A browser may restore the choices of an earlier visit.
window.addEventListener("pageshow", filter);
