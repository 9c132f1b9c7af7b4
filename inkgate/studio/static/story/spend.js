// What the book has cost, by chapter and by role.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { _, cachedShare, figure, money, nameOf, percent, term } from "../say.js";
import { link } from "../stage.js";
import { empty, heading, pager } from "../widgets.js";
import { storyPage } from "./frame.js";

const tokensOf = (spent) => (spent ? spent.input_tokens + spent.output_tokens : 0);

export const { load, draw } = storyPage({
  load: ({ params }) => get("story/spend", params),
  body(data) {
    const roles = Object.entries(data.roles);
    const title = heading(null, h("h1", _("What the book has cost")));
    if (!roles.length) return [title, empty(_("Nothing has been spent."))];
    const all = data.total_spent;
    const priced = all.cost != null;
    const tally = (amount, what) => h("p.tally", h("b", amount), what);
    const byChapter = data.rows.filter(({ spent }) => spent).reverse();
    const besides = {
      others: _("Other chapters"),
      planning: _("Plans, and removed chapters"),
      reading: _("Reading"),
      questions: _("Questions"),
    };
    const inAll = () => [h("b", _("In all")), all];
    return h(
      ".spend",
      title,
      h(
        ".tallies",
        tally(figure(tokensOf(all)), _("tokens")),
        tally(percent(cachedShare(all)), _("of the input cached")),
        tally(figure(all.calls), _("calls")),
        priced && tally(money(all.cost), _("cost")),
      ),
      all.unpriced_calls > 0 &&
        h("p.quiet", _("Some calls have no price, and are left out of the cost. Prices are set on the Models page.")),
      h("h2.rule", _("Tokens for each chapter")),
      chart(data.rows),
      pager(data, "page", [_("Later"), _("Earlier")]),
      h(
        ".pair",
        table(
          _("Chapter"),
          [
            ...byChapter.map(({ chapter, spent }) => [h("a", { href: link(`review/${chapter}`) }, nameOf(chapter)), spent]),
            ...Object.entries(data.besides).map(([name, spent]) => [besides[name], spent]),
            inAll(),
          ].filter(([, spent]) => spent),
          priced,
        ),
        table(
          _("Role"),
          [...roles.map(([role, spent]) => [term("role", role), spent]), inAll()],
          priced,
        ),
      ),
    );
  },
});

function chart(rows) {
  const most = Math.max(1, ...rows.map(({ spent }) => tokensOf(spent)));
  const share = (kind, tokens = 0) => h("i", { class: kind, style: { height: `${(100 * tokens) / most}%` } });
  const bar = ({ chapter, spent }) => {
    const title = joined([nameOf(chapter), _("{amount} tokens", { amount: figure(tokensOf(spent)) })]).join("");
    const numbered = rows.length <= 12 || chapter % 10 === 0;
    return h(
      "a",
      { href: link(`review/${chapter}`), title, "aria-label": title },
      share("out", spent?.output_tokens),
      share("in", spent?.input_tokens),
      numbered && h("small", chapter),
    );
  };
  return [
    h(".chart", h("span.quiet", figure(most)), rows.map(bar)),
    h("p.legend", h("span", h("i.in"), _("tokens read")), h("span", h("i.out"), _("tokens written"))),
  ];
}

function table(title, rows, priced) {
  const heads = [title, _("calls"), _("tokens read"), _("cached"), _("tokens written"), priced && _("cost")];
  const row = ([name, spent]) =>
    h(
      "tr",
      h("th", name),
      [spent.calls, spent.input_tokens].map((count) => h("td", figure(count))),
      h("td", percent(cachedShare(spent))),
      h("td", figure(spent.output_tokens)),
      priced && h("td", spent.cost == null ? "–" : money(spent.cost)),
    );
  return h(
    "table.sums",
    h(
      "thead",
      h(
        "tr",
        heads.filter(Boolean).map((head) => h("th", head)),
      ),
    ),
    h("tbody", rows.map(row)),
  );
}
