// Shortcuts. An element with data-key answers to that key; one inside a data-stop does so only while that has the focus.

import { h } from "./dom.js";
import { _, pgettext } from "./say.js";
import { go, link } from "./stage.js";
import { modal } from "./widgets.js";

const shortcuts = () => [
  [
    _("Anywhere"),
    {
      "g i": _("Inbox"),
      "g c": pgettext("section", "Chapters"),
      "g s": _("Story"),
      "g p": pgettext("section", "Plan"),
      "g r": _("Readers"),
      "g u": _("Settings"),
      "/": _("Search"),
      "j k": _("Next, previous entry"),
      "Ctrl Enter": _("Send a form, or save the text"),
    },
  ],
  [
    _("Choosing"),
    {
      s: _("Select the option you are on"),
      e: _("Edit it"),
      m: _("Merge"),
      r: _("Reject all"),
      d: _("Defer"),
    },
  ],
  [
    _("Reviewing"),
    {
      "1–5": _("Turn to a tab"),
      "f y x": _("Fix, accept, dismiss a finding"),
      v: _("Select words with the arrows"),
      n: _("Note on the selected words"),
      w: _("Rewrite the selected words"),
      "y x e": _("Apply, skip, edit a state change"),
      a: _("Approve"),
      "[ ]": _("Previous, next chapter"),
    },
  ],
];
let leading = "";
let spent = null;

export function showKeys() {
  const rows = (keys) =>
    Object.entries(keys).map(([key, what]) => [
      h(
        "dt",
        key.split(" ").map((k) => h("kbd", k)),
      ),
      h("dd", what),
    ]);
  modal(
    _("Shortcuts"),
    shortcuts().map(([group, keys]) => [h("h3", group), h("dl.keys", rows(keys))]),
  );
}

function step(by) {
  const stops = [...document.querySelectorAll("main [data-stop]:not(details:not([open]) *)")];
  const from = stops.indexOf(document.activeElement.closest("[data-stop]"));
  const next = from < 0 ? stops.find((stop) => stop.getBoundingClientRect().bottom > 0) : stops[from + by];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "center" });
}

function press(key) {
  const stop = document.activeElement.closest("[data-stop]");
  const usable = [...document.querySelectorAll("[data-key]:not(main.left *)")];
  const keyed = usable.filter((element) => element.dataset.key === key);
  const within = (scope) => keyed.find((element) => element.closest("[data-stop]") === scope);
  const found = within(stop) ?? within(null);
  found?.click();
  return Boolean(found);
}

/** A key that is held down acts once. It neither decides the next row, nor types into the form that it opened. */
function isHeldOver({ key, repeat, target }) {
  if (!repeat) spent = key === "Enter" && !target.matches("textarea") ? key : null;
  return repeat && key === spent;
}

addEventListener("keydown", (event) => {
  if (event.isComposing || event.altKey) return;
  if (isHeldOver(event)) return event.preventDefault();
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey) {
    if (key === "Enter" && !event.repeat) target.closest("form")?.requestSubmit();
    return;
  }
  if (key === "Escape" && target.matches("main :is(input, textarea)")) target.blur();
  if (target.matches("input, textarea, select") || document.querySelector("dialog[open]")) return;
  if (key === "Enter" && !target.matches("[data-stop]")) return;
  const typed = leading + key;
  leading = typed === "g" ? "g " : "";
  if (typed === "j" || typed === "k") step(typed === "j" ? 1 : -1);
  else if (typed === "/") go(link("search"));
  else if (!event.repeat && press(typed)) spent = key;
  else return;
  event.preventDefault();
});
