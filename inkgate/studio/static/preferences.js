// How the author, or a guest, likes to read: the page's language, its paper and its type.

import { h } from "./dom.js";
import { keep, recall } from "./kept.js";
import { _, languages, pgettext, tagOf } from "./say.js";
import { show } from "./stage.js";
import { modal, segments } from "./widgets.js";

const choiceNames = () => ({
  theme: _("Paper"),
  system: _("As the system"),
  light: _("Light"),
  dark: _("Dark"),
  face: _("Typeface"),
  serif: _("Serif"),
  sans: _("Sans-serif"),
  size: _("Size"),
  small: _("Small"),
  medium: _("Medium"),
  large: _("Large"),
  larger: _("Larger"),
});

const CHOICES = {
  theme: ["system", "light", "dark"],
  face: ["serif", "sans"],
  size: ["small", "medium", "large", "larger"],
};
const USUAL = { theme: "system", face: "serif", size: "medium" };
const preferred = (name) => recall(`prefers.${name}`, USUAL[name]);

export function applyPreferences() {
  const root = document.documentElement;
  languages.page = recall("prefers.language", languages.book);
  root.lang = tagOf(languages.page);
  for (const name in CHOICES) root.dataset[name] = preferred(name);
}

/** The masthead's buttons for them. `changed` is to apply them, and draw it again. */
export function preferenceTools(changed) {
  const prefer = (name, value) => {
    keep(`prefers.${name}`, value);
    changed();
  };
  const other = languages.page === "zh" ? "en" : "zh";
  const switchLanguage = () => {
    prefer("language", other);
    document.getElementById("language").focus();
    show("again");
  };
  const reading = pgettext("settings", "Reading");
  return [
    h("button.bare", { onclick: switchLanguage, lang: tagOf(other), id: "language" }, other === "zh" ? "中文" : "English"),
    h("button.bare.serif", { onclick: () => showReading(prefer), "aria-label": reading, title: reading }, "Aa"),
  ];
}

function showReading(prefer) {
  const row = ([name, values]) =>
    h(
      ".field",
      h("span", choiceNames()[name]),
      segments(values, preferred(name), choiceNames(), (value) => prefer(name, value)),
    );
  modal(pgettext("settings", "Reading"), h(".fields", Object.entries(CHOICES).map(row)));
}
