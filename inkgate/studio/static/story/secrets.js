// Who knows what, as of any chapter.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { dueOf, groundsOf, statement } from "../facts.js";
import { _, commaList, inBook, pgettext, term } from "../say.js";
import { empty, modal, pager } from "../widgets.js";
import { allClosed, filter, finder, isByHand, slider, storyPage } from "./frame.js";
import { editButton, newButton, stanceButton } from "./sheet.js";

const COLUMNS = 8;
const STANCES = ["knows", "suspects", "believes", "unaware"];

const sign = (stance) => h("i.stance", { class: stance, role: "img", "aria-label": term("stance", stance) });
const explain = (secret, views) => () =>
  modal(
    secret.name,
    inBook("p.serif", secret.text),
    views.map((view) => h("section", statement(view), groundsOf(view))),
  );

export const { load, draw } = storyPage({
  load: ({ params }) => get("story/secrets", params),
  controls: (data, params, set) => [
    finder("q", params, set, _("A secret, or a person")),
    filter("show", { open: _("Open"), all: _("Closed too") }, ["open", "all"], params, set),
    newButton("secret"),
    slider(data, set),
  ],
  body(data, { q }) {
    if (data.closed) return allClosed(_("Every secret is out at this point."));
    if (!data.rows.length) return empty(q ? _("There is no such secret at this point.") : _("There is no secret yet."));
    const counts = new Map();
    for (const { who } of data.rows.flatMap((secret) => secret.who)) counts.set(who, (counts.get(who) ?? 0) + 1);
    const people = [...counts.keys()].sort((one, other) => counts.get(other) - counts.get(one)).slice(0, COLUMNS);
    const crowded = counts.size > COLUMNS;
    const head = [
      h("th", { scope: "col" }, pgettext("field", "Secret")),
      h("th", _("The reader")),
      people.map((name) => inBook("th", name)),
      crowded && h("th", _("Others")),
    ];
    return [
      h(
        ".scrolls",
        h(
          "table.knowers",
          h("thead", h("tr", head)),
          h(
            "tbody",
            data.rows.map((secret) => row(secret, people, crowded)),
          ),
        ),
      ),
      h(
        "p.legend",
        STANCES.map((stance) => h("span", sign(stance), term("stance", stance))),
        h("span", _("The number is the chapter since when.")),
      ),
      pager(data),
    ];
  },
});

function row(secret, people, crowded) {
  const cell = (name) => {
    const view = secret.who.find(({ who }) => who === name);
    return h(
      "td",
      view && h("button.bare", { onclick: explain(secret, [view]) }, sign(view.stance), !isByHand(view) && h("small", view.chapter)),
    );
  };
  const others = secret.who.filter(({ who }) => !people.includes(who));
  return h(
    "tr",
    h(
      "th",
      { scope: "row" },
      inBook("h3", secret.name),
      inBook("p.serif.clamp", secret.text),
      h("p.quiet", joined([term("status", secret.status), dueOf(secret)])),
      h(".actions.small", editButton("secret", secret.name), stanceButton(secret.name)),
    ),
    h("td", sign(secret.reader_knows || secret.status === "revealed" ? "knows" : "unaware")),
    people.map(cell),
    crowded &&
      h(
        "td",
        others.length > 0 &&
          h(
            "button.bare",
            { onclick: explain(secret, others) },
            others.length > 2 ? `+${others.length}` : commaList(others.map(({ who }) => who)),
          ),
      ),
  );
}
