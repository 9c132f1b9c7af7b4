// The head of every page: the book's title, the way around, and how the author likes to read.

import { fill, h } from "./dom.js";
import { keep, recall } from "./kept.js";
import { showKeys } from "./keys.js";
import { _, inBook, languages, pgettext, tagOf } from "./say.js";
import { pageNamed, sectionOf, sections } from "./sections.js";
import { shelfAddress } from "./shelf/addresses.js";
import { link, route, show } from "./stage.js";
import { modal, segments, tabs } from "./widgets.js";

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

export function drawMasthead(book) {
  const root = document.documentElement;
  languages.page = recall("prefers.language", languages.book);
  root.lang = tagOf(languages.page);
  for (const name in CHOICES) root.dataset[name] = preferred(name);
  document.title = `${book.title ?? _("Shelf")} · ${_("Inkgate")}`;

  const way = ({ name, key, pages }) => {
    const [first] = Object.keys(pages);
    const current = route().name in pages && "page";
    return first && h("a", { href: link(first), "aria-current": current, "data-key": `g ${key}` }, name);
  };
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
    h(
      ".trail",
      h("a", { href: shelfAddress }, h("img", { src: "seal.svg", alt: "" }), book.shelf ? _("Inkgate") : _("Shelf")),
      !book.shelf && h("a.title", { href: link("inbox") }, inBook("span", book.title)),
    ),
    (book.exists || book.shelf) && h("nav", { "aria-label": _("Sections") }, sections().map(way)),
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
  if (book.exists) drawTabs();
}

/** The tabs of the section that the page is in. Those that slide keep the chapter that the author slid to. */
export function drawTabs() {
  const { name, params } = route();
  const { name: section, pages } = sectionOf(name);
  const tabbed = pageNamed(name).tab ? Object.entries(pages).filter(([, page]) => page.tab) : [];
  const tab = ([path, page]) => ({
    href: link(path, { at: page.slides ? params.at : null }),
    label: page.tab,
    current: path === name,
  });
  fill(document.getElementById("tabs"), tabbed.length > 1 && tabs(tabbed.map(tab), section));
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
