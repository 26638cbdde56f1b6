"use strict";
const form = document.querySelector(".explorer");

function showIntervals() {
  for (const row of form.querySelectorAll("tbody tr")) {
    const method = row.querySelector("select").value;
    const level = form.elements.level.value || row.dataset.level;
    const choice = JSON.parse(row.dataset.choices)[method][level] ?? { text: "not available", bar: "" };
    const isPlanned = method === row.dataset.method && level === row.dataset.level;
    const output = row.querySelector("output");
    output.textContent = choice.text;
    output.nextElementSibling.textContent = isPlanned ? level : `${level}, not planned`;
    output.nextElementSibling.classList.toggle("mark", !isPlanned);
    row.querySelector(".bar").style.cssText = choice.bar;
    row.classList.toggle("unplanned", !isPlanned);
  }
  form.querySelector("[role=status]").hidden = !form.querySelector(".unplanned");
}

form.addEventListener("change", showIntervals);
// The controls return to their first values only after the event.
form.addEventListener("reset", () => setTimeout(showIntervals));
showIntervals();
