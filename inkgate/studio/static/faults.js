// What is wrong with a form, said beside each field. A fault is [input, message].

import { h } from "./dom.js";
import { _, pick } from "./say.js";

const inputsOf = (scope) => [...scope.querySelectorAll(".field > [name]")];

/** The browser would say these itself, but in its own language, which may not be the page's. */
function adviceOn({ validity, required, value, type, min, max }) {
  if (validity.badInput) return _("Give a number.");
  if (type === "file" && validity.valueMissing) return _("Choose a file first.");
  if (required && !value.trim()) return _("Fill this in.");
  if (validity.rangeUnderflow) return _("Give {bound} or more.", { bound: min });
  if (validity.rangeOverflow) return _("Give {bound} or less.", { bound: max });
  return validity.stepMismatch && _("Give a whole number.");
}

export const faultsIn = (scope) =>
  inputsOf(scope)
    .map((input) => [input, adviceOn(input)])
    .filter(([, message]) => message);

/** A field is named as a run of the keys that lead to its value, such as "parts.2.title". The longest run fits best. */
function inputAt(scope, path) {
  const fitting = inputsOf(scope).filter(({ name }) => `.${path.join(".")}.`.includes(`.${name}.`));
  return fitting.sort((one, other) => other.name.length - one.name.length)[0];
}

/** Those that the studio found, or none unless each has its field here. */
export function faultsOf(refusal, scope) {
  const placed = (refusal.faults ?? []).map(({ path, words }) => [inputAt(scope, path), pick(words)]);
  return placed.every(([input]) => input) ? placed : [];
}

export function unmark(input) {
  input.removeAttribute("aria-invalid");
  input.parentElement.querySelector(".fault")?.remove();
}

/** Show these faults and no others. Return each in a line that names its field as the form does. */
export function mark(scope, faults) {
  inputsOf(scope).forEach(unmark);
  const lines = [...new Map(faults)].map(([input, what]) => {
    input.setAttribute("aria-invalid", "true");
    input.after(h("small.fault", what));
    return h("p", _("{name}: {what}", { name: input.previousElementSibling.textContent, what }));
  });
  const [[first] = []] = faults;
  first?.focus();
  first?.scrollIntoView({ block: "center" });
  return lines;
}
