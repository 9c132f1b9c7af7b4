// The cards: everyone and everything in the story, and all that holds of one of them.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { groundsOf, statement } from "../facts.js";
import { _, commaList, inBook, term, terms } from "../say.js";
import { link } from "../stage.js";
import { empty, heading, pager, stop } from "../widgets.js";
import { filter, finder, slider, storyPage, whenOf } from "./frame.js";
import { editButton, newButton } from "./sheet.js";

const aliases = (card) => card.aliases?.length > 0 && _("also called {aliases}", { aliases: commaList(card.aliases) });

export const { load, draw } = storyPage({
  load: ({ params }) => get(params.name ? "story/card" : "story/cards", params),
  controls: (data, params, set) => [
    !params.name && [
      finder("q", params, set, _("A name, or some words")),
      filter("type", terms("type"), ["", "character", "item", "place", "group"], params, set),
      newButton("entity"),
    ],
    slider(data, set),
  ],
  body: (data, { name, at }) => (name ? whole(data, at) : all(data, at)),
});

function all(data, at) {
  const face = (card) =>
    h(
      "article.card",
      stop(`card-${card.ref}`),
      h("p.label", joined([term("type", card.key), card.dead && term("life", "dead")])),
      h("h3", inBook("a", { href: link("cards", { name: card.subject, at }), "data-key": "Enter" }, card.subject)),
      inBook("p.serif.clamp", card.value),
      h("p.quiet.clamp", aliases(card)),
    );
  return data.rows.length
    ? [h(".cards", data.rows.map(face)), pager(data)]
    : empty(_("There is nobody, and nothing, of this kind yet."));
}

function whole(data, at) {
  const { subject: name, key: type, value: description } = data.entity;
  const ways = [
    aliases(data.entity),
    h("a", { href: link("graph", { name, at }) }, _("Relationships")),
    h("a", { href: link("search", { q: name }) }, _("In the text")),
    h("a", { href: link("rename", { name }) }, _("Rename")),
  ];
  const fact = (row) =>
    h(
      "details.tie",
      { id: `fact-${row.ref}` },
      h(
        "summary",
        { "data-stop": true },
        h("div", statement(row, { about: name })),
        h("span.quiet", whenOf(row)),
      ),
      groundsOf(row),
    );
  return h(
    ".column",
    heading(term("type", type), inBook("h1", name), inBook("p.lead", description), h("p.quiet", joined(ways))),
    h(".actions.small.centred", editButton("entity", name)),
    data.rows.map(fact),
    pager(data),
  );
}
