// A finding: what is wrong, the earlier sentence that it goes against, and what the author can do about it.

import { h } from "../dom.js";
import { evidence, placeOf, quotation, toneOf, withPlaces } from "../facts.js";
import { RESOLUTIONS, resolutions } from "../impacts.js";
import { _, inBook, labelName, term } from "../say.js";
import { link } from "../stage.js";
import { stop } from "../widgets.js";
import { decide, isAtRest } from "./decisions.js";

const statusNames = () => ({
  accepted_risk: _("accepted"),
  rejected: _("dismissed"),
  pending_decision: _("split"),
  unverified: _("unverified"),
  ordered: _("to be fixed"),
});
const verdictNames = () => ({
  upheld: _("A fresh auditor agrees."),
  disputed: _("A fresh auditor disagrees."),
  referred: _("Only the independent review raised it."),
});

const WAIVED = { accepted_risk: "accept", rejected: "dismiss" };

/** `quoted` is for where the finding does not stand beside its sentence. */
export function finding(view, found, { quoted = false, past = false, remark } = {}) {
  const { id, span, status = "open", ruling } = found;
  const ordered = view.ordered.includes(id);
  const offered = Object.keys(RESOLUTIONS).filter((resolution) => resolution !== (ordered ? "fix" : WAIVED[status]));
  const resolve = (resolution, why) => decide(view, { kind: "resolve", finding: id, resolution, why });
  return h(
    "article.finding",
    past ? { class: "waived" } : { ...stop(`finding-${id}`), class: toneOf(found) },
    h(
      "header",
      h("b", { title: id }, term("severity", found.severity)),
      h("span", term("category", found.category)),
      !past && (ordered || status !== "open") && h("span.stamp", statusNames()[ordered ? "ordered" : status]),
    ),
    quoted && span && quotation(span.quote, !past && placeOf(view.chapter, span.paragraph, span.quote)),
    inBook("p", withPlaces(found.issue)),
    found.claimed_quote &&
      h("p.quiet", _("Its quote is not in the text: “{claimed}”", { claimed: found.claimed_quote })),
    found.against ? evidence(found.against) : cited(found),
    found.fix && h("p.fix", h("span.label", _("Suggestion")), " ", inBook("span", found.fix)),
    ruling &&
      !quoted &&
      h(
        "p.verdict",
        h("b", verdictNames()[ruling.verdict]),
        " ",
        h("a", { href: link(`review/${view.chapter}/reports`) }, _("See both reports")),
      ),
    remark && h("p.quiet", remark),
    !past && isAtRest(view) && resolutions(`finding.${view.identity}.${id}`, withPlaces(found.issue), resolve, offered),
  );
}

const cited = ({ cites, raised_by: by }) =>
  cites && by !== "code" && h("blockquote.cited", inBook("span.clamp", cites.text), h("cite", labelName(cites.label)));

export const verdict = (view, { verdict: kind, reason, span }) =>
  h(
    ".verdict",
    h("p", h("b", verdictNames()[kind]), " ", reason && inBook("span", reason)),
    span && quotation(span.quote, placeOf(view.chapter, span.paragraph, span.quote)),
  );
