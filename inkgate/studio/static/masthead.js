// The head of every page: the book's title, the way around, and how the author likes to read.

import { fill, h } from "./dom.js";
import { keep, recall } from "./kept.js";
import { showKeys } from "./keys.js";
import { _, inBook, languages, pgettext, tagOf } from "./say.js";
import { link, route, show } from "./stage.js";
import { modal, segments } from "./widgets.js";

const sectionNames = () => ({
  inbox: _("Inbox"),
  chapters: _("Chapters"),
  story: _("Story"),
  setup: _("Set-up"),
});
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

const SECTIONS = { inbox: ["inbox", "choose", "proposals"], chapters: ["chapters", "review"], setup: ["setup"] };
const CHOICES = {
  theme: ["system", "light", "dark"],
  face: ["serif", "sans"],
  size: ["small", "medium", "large", "larger"],
};
const USUAL = { theme: "system", face: "serif", size: "medium" };
const preferred = (name) => recall(`prefers.${name}`, USUAL[name]);

export function drawMasthead(book) {
  const root = document.documentElement;
  languages.page = recall("prefers.language", languages.book);
  root.lang = tagOf(languages.page);
  for (const name in CHOICES) root.dataset[name] = preferred(name);
  document.title = `${book.title} · ${_("Inkgate")}`;

  const here = Object.keys(SECTIONS).find((name) => SECTIONS[name].includes(route().name)) ?? "story";
  const way = (name, path, key) =>
    h("a", { href: link(path), "aria-current": here === name && "page", "data-key": `g ${key}` }, sectionNames()[name]);
  const prefer = (name, value) => {
    keep(`prefers.${name}`, value);
    drawMasthead(book);
  };
  const other = languages.page === "zh" ? "en" : "zh";
  const switchLanguage = () => {
    prefer("language", other);
    show("again");
  };
  fill(
    document.getElementById("masthead"),
    h("a.title", { href: link("inbox") }, h("img", { src: "seal.svg", alt: "" }), inBook("span", book.title)),
    book.exists &&
      h(
        "nav",
        way("inbox", "inbox", "i"),
        way("chapters", "chapters", "c"),
        way("story", "timeline", "s"),
        way("setup", "setup", "u"),
      ),
    h(
      ".tools",
      h(
        "button.bare",
        { onclick: switchLanguage, lang: tagOf(other), id: "language" },
        other === "zh" ? "中文" : "English",
      ),
      h(
        "button.bare.serif",
        {
          onclick: () => showReading(prefer),
          "aria-label": pgettext("settings", "Reading"),
          title: pgettext("settings", "Reading"),
        },
        "Aa",
      ),
      h(
        "button.bare.wide-only",
        { onclick: showKeys, "data-key": "?", "aria-label": _("Shortcuts"), title: _("Shortcuts") },
        "?",
      ),
    ),
  );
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
