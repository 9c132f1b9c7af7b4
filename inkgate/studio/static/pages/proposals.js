// What was extracted from an imported book, a chapter at a time; and how any proposal is confirmed or dropped.

import { get, post } from "../api.js";
import { h, joined } from "../dom.js";
import { evidence, placeOf, quotation, said, theRest, whyHeld, whyLook } from "../facts.js";
import { ask, reason } from "../forms.js";
import { _, inBook, nameOf, ngettext, term } from "../say.js";
import { link } from "../stage.js";
import { button, empty, heading, pager, send, stop, toast } from "../widgets.js";

export const load = ({ params }) => get("extracted", params);

const outcomeOf = ({ dropped, count }) =>
  !count
    ? _("Your decision is recorded.")
    : dropped
      ? ngettext("{count} proposal was dropped.", "{count} proposals were dropped.", count)
      : ngettext("{count} proposal became canon.", "{count} proposals became canon.", count);

function undo({ id }) {
  const undone = () => {
    document.getElementById(`undo-${id}`)?.closest(".toast").remove();
    toast(_("Undone. It waits for you again."));
  };
  return send("confirm/undo", { id }, undone);
}

/** The latest decision, for as long as it can be taken back. */
export const undoing = (latest) =>
  latest &&
  h(
    "p.undoing.quiet",
    outcomeOf(latest),
    " ",
    button(_("Undo"), () => undo(latest), { kind: "bare", key: "z" }),
  );

function tellOutcome({ undoable: latest, held }) {
  for (const earlier of document.querySelectorAll(".toast:has([id^=undo-])")) earlier.remove();
  if (held) toast(ngettext("{count} stays for you to decide.", "{count} stay for you to decide.", held));
  if (!latest) return;
  const again = button(_("Undo"), () => undo(latest), { id: `undo-${latest.id}` });
  toast(outcomeOf(latest)).firstChild.after(again);
}

/** If others would go with them, that is shown first. */
async function decide(rows, drop) {
  const choice = { items: Object.fromEntries(rows.map((row) => [row.ref, row.seen])), drop };
  const { along, count, renamed } = await post("confirm/preview", choice);
  if (!count && !renamed) return send("confirm", choice, tellOutcome);
  return ask(drop ? _("Drop") : _("Confirm"), {
    memory: "along",
    intro: h(
      ".effect",
      count > 0 &&
        h(
          "p",
          drop
            ? ngettext(
                "{count} more depends on it, and will be dropped too.",
                "{count} more depend on it, and will be dropped too.",
                count,
              )
            : _("{count} more will be confirmed with it.", { count }),
        ),
      along.map(({ item }) => h("section", said(item))),
      count > along.length && h("p.quiet", "…"),
      renamed > 0 && h("p", _("{renamed} will stop using a name that it gives.", { renamed })),
    ),
    run: () => send("confirm", choice, tellOutcome),
  });
}

const choices = (row) =>
  h(
    ".actions.small",
    button(row.item.flagged ? _("It is true") : _("Confirm"), () => decide([row], false), { key: "y" }),
    button(row.item.flagged ? _("It is a slip") : _("Drop"), () => decide([row], true), { key: "x" }),
  );

export function proposal(row) {
  const [source] = row.ref.split(".");
  const { span, claimed_quote: claimed } = row.item;
  const grounds = span
    ? quotation(span.quote, placeOf(source, span.paragraph, span.quote))
    : h(
        "p.quiet",
        joined([
          source === "plan" ? _("Proposed by the plan") : nameOf(source),
          row.item.kind === "summary" && _("Summary"),
          claimed && _("Its quote is not in the text: “{claimed}”", { claimed }),
        ]),
      );
  const shown = h("div", said(row.item), grounds, whyHeld(row.item), whyLook(row.look));
  return h("article.change", { ...stop(`proposal-${row.ref}`), class: row.item.flagged && "flagged" }, shown, choices(row));
}

/** To name a change is to vouch for it, so a contradiction is left for the author to look at. */
export function together(listed, doubtful = []) {
  const rows = listed.filter(({ ref, item }) => !item.flagged && !item.follows && !doubtful.includes(ref));
  return (
    rows.length > 1 &&
    h(
      ".actions",
      button(_("Confirm these {count}", { count: rows.length }), () => decide(rows, false)),
      rows.length < listed.length && h("span.quiet", _("Those that are in doubt are left for you to decide.")),
    )
  );
}

function voice(row) {
  const { manners, unverified, chapter_length: length } = row.item;
  const manner = (aspect, value) => h("p.statement", h("span.label", aspect), " ", inBook("span", value));
  const described = [
    manners.map((each) => [manner(term("voice", each.aspect), each.value), evidence(each.evidence)]),
    Object.entries(unverified).map(([aspect, value]) => manner(`${term("voice", aspect)} (${_("unverified")})`, value)),
    manner(_("Chapter length"), `${length.min_cjk}–${length.max_cjk}`),
  ];
  return [h("h2.rule", _("Style")), h("article.change", stop("proposal-style"), h(".effect", described), choices(row))];
}

export function draw(data) {
  const [style, rows] = [true, false].map((wanted) => data.rows.filter((row) => (row.ref === "style") === wanted));
  if (!data.total && !style.length)
    return empty(
      _("Nothing that was extracted is waiting."),
      undoing(data.undoable),
      h("a.button", { href: link("inbox") }, _("Inbox")),
    );
  const looks = data.needs_a_look.map((look) => ({ ...rows.find(({ ref }) => ref === look.id), look }));
  const first = [...looks, ...rows.filter(({ ref, item }) => item.flagged && !looks.some((each) => each.ref === ref))];
  const summaries = rows.filter(({ item }) => item.kind === "summary");
  const rest = rows.filter((row) => ![...first, ...summaries].some(({ ref }) => ref === row.ref));
  const all = () =>
    ask(ngettext("Confirm all of {count} chapter", "Confirm all of {count} chapters", data.total), {
      memory: `extracted.${data.seen}`,
      intro: _("Whatever has a quote and contradicts nothing becomes canon. The rest stays for you to decide."),
      fields: [reason()],
      run: ({ why }) => send("extracted", { seen: data.seen, why }, tellOutcome),
    });
  return h(
    ".column.broad",
    heading(_("Not yet canon"), h("h1", _("Read from your chapters"))),
    undoing(data.undoable),
    style.map(voice),
    data.total > 0 && [
      h("h2.rule", nameOf(data.chapter)),
      h(
        ".controls",
        button(ngettext("Confirm all of {count} chapter", "Confirm all of {count} chapters", data.total), all),
        pager(data),
      ),
      [...first, ...summaries].map(proposal),
      theRest(`other-changes-${data.chapter}`, rest.length, rest.map(proposal)),
      together(rows, data.doubtful),
      pager(data),
    ],
  );
}
