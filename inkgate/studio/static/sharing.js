// Sharing one chapter with the book's guests, from its own page.

import { get } from "./api.js";
import { h } from "./dom.js";
import { _, commaList } from "./say.js";
import { button, send } from "./widgets.js";

/** A chapter can be reviewed without this. The Readers page says what is wrong. */
export const loadSharing = (chapter) => get(`readers/of/${chapter}`).catch(() => ({ shared: {} }));

/** Each button names those whom it is for. A book with no guests shows nothing. */
export function sharing(chapter, { shared, numbering }) {
  const [having, lacking] = [true, false].map((has) => Object.keys(shared).filter((name) => shared[name] === has));
  const change = (how, names) => () => send("readers/share", { names, chapters: `${chapter}`, how, numbering });
  return (
    having.length + lacking.length > 0 &&
    h(
      ".actions.small.sharing",
      having.length > 0 && [
        h("span.quiet", _("Shared with {names}", { names: commaList(having) })),
        button(_("Stop sharing"), change("remove", having), { kind: "bare" }),
      ],
      lacking.length > 0 && button(_("Share with {names}", { names: commaList(lacking) }), change("add", lacking)),
    )
  );
}
