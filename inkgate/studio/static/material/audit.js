// Where settled chapters contradict earlier ones, each with both of its sentences.

import { download, get } from "../api.js";
import { h, joined } from "../dom.js";
import { evidence, placeOf, quotation, said } from "../facts.js";
import { numberOf, reason } from "../forms.js";
import { _, commaList, inBook, pgettext, pick, term } from "../say.js";
import { link } from "../stage.js";
import { button, empty, pager, stop } from "../widgets.js";
import { cost, folded, frame, linkButton, rule, some, span } from "./frame.js";
import { offer, offerButton } from "./offer.js";

export const load = ({ params }) => get("audit", params);

const auditing = () =>
  offer({
    path: "audit",
    fields: [
      ...span(_("Left blank, the whole book.")),
      { name: "again", type: "check", label: _("Even chapters that have not changed since their audit") },
    ],
    body: ({ first, last, again }) => ({ first: numberOf(first), last: numberOf(last), again }),
    preview: ({ estimate }) => [
      h("p", _("Any chapter that has not been read for its facts is read first.")),
      cost(estimate, _("with full context")),
    ],
    confirm: () => _("Begin the audit"),
  });

const ruling = (label, { chapter, id }, drop) =>
  offerButton(label, {
    path: "audit/decide",
    request: { chapter, finding: id, drop },
    fields: [reason()],
    preview: (items) => [
      h(
        "p",
        drop ? _("These stay out of canon. The text is not changed.") : _("These become canon, from this chapter on."),
      ),
      some(items, (item) => h("section", said(item))),
    ],
    notice: ({ count }) => (drop ? _("Dropped: {count}", { count }) : _("Confirmed: {count}", { count })),
  });

function finding(found) {
  const { id, chapter, paragraph, severity, issue, quote, against, innocent, holds, confirmed } = found;
  const side = (label, quoted) => h("div", h("p.label", label), quoted);
  return h(
    "article.contradiction",
    stop(`finding-${id}`),
    h("p", h("span.label", term("severity", severity)), " ", inBook("span", issue)),
    h(
      ".pair",
      against && side(pgettext("audit", "Earlier"), evidence(against)),
      side(pgettext("audit", "Later"), quotation(quote, placeOf(chapter, paragraph, quote))),
    ),
    innocent
      ? inBook("p.quiet", innocent)
      : h(
          ".actions.small",
          holds.length > 0 && ruling(_("It is true"), found, false),
          holds.length + confirmed.length > 0 && ruling(_("It is a slip"), found, true),
          !holds.length && confirmed.length > 0 && h("span.quiet", _("You have confirmed the later one.")),
        ),
  );
}

function findings({ report, headline, edited, ...page }) {
  const others = (name, title) =>
    report[name].length > 0 && folded(name, joined([title, `${report[name].length}`]), some(report[name], finding));
  return [
    rule(_("Chapters {first}–{last}", report)),
    h(
      ".controls",
      h("p", pick(headline)),
      button(_("Download the whole report"), () => download("audit/report")),
      pager(page),
    ),
    edited.length > 0 &&
      h(
        "p.notice",
        h(
          "span",
          _("Your edits are not audited until they have been taken in: chapter {chapters}.", {
            chapters: commaList(edited),
          }),
        ),
        h("a", { href: link("inbox") }, _("Inbox")),
      ),
    report.findings.length > 0 &&
      h("p.quiet", _("To mend one, follow either quote to its paragraph, and edit it there.")),
    report.findings.map(finding),
    others("unverified", _("One of the two quotes was not found")),
    others("echoes", _("Disagreeing only with a sentence that is itself flagged")),
    others("cleared", _("Raised by a rule, and cleared by the auditor")),
    report.findings.length > 0 && pager(page),
  ];
}

export const draw = (data) =>
  frame(
    _("Audit"),
    _("Find where settled chapters contradict earlier ones."),
    data.reading,
    data.report
      ? [data.report.audited ? folded("give", _("Audit more, or again"), auditing()) : auditing(), findings(data)]
      : empty(_("The book has no settled chapter to read."), linkButton(_("Import a manuscript"), "import")),
  );
