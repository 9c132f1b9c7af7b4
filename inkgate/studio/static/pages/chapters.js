// The table of contents.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { _, bareTitle, inBook, nameOf } from "../say.js";
import { go, link } from "../stage.js";
import { empty, heading, pager, stop } from "../widgets.js";

export const load = ({ params }) => get("chapters", params);

const waysToBegin = () =>
  h(
    ".actions.centred",
    h("a.button.primary", { href: link("inbox") }, _("Begin in the inbox")),
    h("a.button", { href: link("import") }, _("Import a manuscript")),
  );

export function draw(contents) {
  const onLastPage = (contents.page + 1) * contents.size >= contents.total;
  const unsettled = onLastPage ? contents.open.filter((chapter) => chapter > contents.last) : [];
  const rows = [...contents.rows, ...unsettled.map((chapter) => ({ chapter }))];
  const row = ({ chapter, title, summary }) =>
    h(
      "article.entry",
      stop(`chapter-${chapter}`),
      h("span.numeral", chapter),
      h(
        "div",
        h(
          "h3",
          h(
            "a",
            { href: link(`review/${chapter}`), "data-key": "Enter" },
            inBook("span", bareTitle(title) || nameOf(chapter)),
          ),
        ),
        summary && inBook("p.serif.clamp", summary),
      ),
      contents.open.includes(chapter)
        ? h("span.label", _("In hand"))
        : contents.edited.includes(chapter) && h("span.label", _("Edited, and not yet checked")),
    );
  const jump = (event) => {
    event.preventDefault();
    go(link(`review/${event.target.elements.chapter.valueAsNumber}`));
  };
  const rearranging = [
    h("a", { href: link("rearrange/insert") }, _("Insert a chapter")),
    h("a", { href: link("rearrange/remove") }, _("Remove a chapter")),
  ];
  const number = h("input", { name: "chapter", type: "number", min: 1, max: contents.last, required: true });
  return h(
    ".column",
    heading(null, h("h1", _("Contents")), rows.length > 0 && h("p.quiet", joined(rearranging))),
    contents.total > contents.size &&
      h(".controls", h("form", { onsubmit: jump }, h("label", _("Go to chapter"), number)), pager(contents)),
    rows.length ? rows.map(row) : empty(_("No chapter has been written yet."), waysToBegin()),
    pager(contents),
  );
}
