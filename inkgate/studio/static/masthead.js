// The head of every page: the book's title, the way around, and how the author likes to read.

import { fill, h } from "./dom.js";
import { showKeys } from "./keys.js";
import { applyPreferences, preferenceTools } from "./preferences.js";
import { _, inBook } from "./say.js";
import { pageNamed, sectionOf, sections } from "./sections.js";
import { shelfAddress } from "./addresses.js";
import { link, route } from "./stage.js";
import { tabs } from "./widgets.js";

export function drawMasthead(book) {
  applyPreferences();
  document.title = `${book.title ?? _("Shelf")} · ${_("Inkgate")}`;

  const way = ({ name, key, pages }) => {
    const [first] = Object.keys(pages);
    const current = route().name in pages && "page";
    return first && h("a", { href: link(first), "aria-current": current, "data-key": `g ${key}` }, name);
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
      preferenceTools(() => drawMasthead(book)),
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
