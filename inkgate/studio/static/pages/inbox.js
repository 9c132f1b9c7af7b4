// Everything that waits for the author, and what is being written meanwhile.

import { get } from "../api.js";
import { inPageWords } from "../commands.js";
import { loadNews, newsFromGuests } from "../comments.js";
import { h, joined } from "../dom.js";
import { dueOf } from "../facts.js";
import { ask, reason } from "../forms.js";
import { impact } from "../impacts.js";
import { waitingMaterial } from "../material/waiting.js";
import { gates, goOn, inTemporal, needsDecision, standing, tasksOf } from "../progress.js";
import { _, bareTitle, figure, inBook, nameOf, ngettext, pick, term } from "../say.js";
import { go, link } from "../stage.js";
import { button, heading, pager, send, stop, toast } from "../widgets.js";
import { batchCard, startBatch } from "./batch.js";
import { keepThePlan } from "./choose.js";
import { standingNote } from "./notes.js";
import { startPlanning } from "./plan.js";
import { proposal, together, undoing } from "./proposals.js";

export async function load({ params }) {
  const [inbox, news] = await Promise.all([get("inbox", params), loadNews()]);
  return { ...inbox, news };
}

export function draw(inbox) {
  const works = [inbox.reading, ...inbox.planning, ...inbox.open].filter(Boolean);
  const [running, waiting] = [true, false].map((wanted) =>
    works.filter((work) => (work.state === "running") === wanted),
  );
  const { unconfirmed, affected } = inbox;
  const extracted = inbox.extracted > 0 || inbox.style_proposed;
  const material = waitingMaterial(inbox);
  const listed = waiting.length + material.length + unconfirmed.total + affected.total + inbox.news.total;
  const count = listed + extracted + !inbox.confirmed;
  return h(
    ".inbox",
    h(
      "div",
      heading(
        _("Inbox"),
        h(
          "h1",
          count
            ? ngettext("{count} thing waits for you", "{count} things wait for you", count)
            : running.length
              ? _("The writing goes on")
              : _("Nothing waits for you"),
        ),
      ),
      !inbox.confirmed &&
        notice(
          _("Writing begins once you have confirmed the set-up."),
          h("a.button.primary", { href: link("setup") }, _("Set-up")),
        ),
      inbox.no_model &&
        notice(pick(inbox.no_model), h("a.button.primary", { href: link("models") }, _("Models"))),
      inbox.notices.slice(0, 5).map((said) => notice(inBook("span", inPageWords(said)))),
      waiting.map(entry),
      extracted &&
        notice(
          inbox.extracted
            ? ngettext(
                "Story state extracted from {count} chapter waits for you to confirm it.",
                "Story state extracted from {count} chapters waits for you to confirm it.",
                inbox.extracted,
              )
            : _("A style profile waits for you to confirm it."),
          h("a.button.primary", { href: link("proposals") }, _("Look through it")),
        ),
      material.map(([said, page]) => notice(said, h("a.button", { href: link(page) }, _("Look it over")))),
      newsFromGuests(inbox.news),
      inbox.batch && batchCard(inbox.batch, inbox.steerable),
      section(_("Being written"), running.map(entry)),
      section(_("Your notes that still stand"), inbox.notes.map(standingNote)),
      section(
        _("Broken by a rewrite"),
        affected.rows.map((found, place) => impact(found, place)),
        pager(affected, "affected"),
      ),
      undoing(inbox.undoable),
      section(
        _("Not yet canon"),
        unconfirmed.rows.map(proposal),
        together(unconfirmed.rows),
        pager(unconfirmed, "unconfirmed"),
      ),
      lastWritten(inbox),
      section(_("Falling due"), inbox.due.map(fallingDue)),
    ),
    aside(inbox),
  );
}

const notice = (said, action) => h(".notice", h("p", said), action);
const section = (title, rows, ...more) => rows.length > 0 && h("section", h("h2.rule", title), rows, more);

/** A plan has the one stage. */
const withStage = (work) => (work.chapter || work.target === "reading" ? work : { ...work, stage: "options" });

function entry(work) {
  const target = work.chapter ?? work.target;
  const page =
    target !== "reading" && link(`${(work.stage ?? "options") === "options" ? "choose" : "review"}/${target}`);
  const mayStop = work.cause !== "cancelled" && !(work.chapter && needsDecision(work));
  const cancel = () =>
    ask(_("Stop"), {
      memory: `cancel.${target}`,
      intro: _("What is done is kept, and you can take it up again."),
      fields: [reason()],
      run: ({ why }) => send("cancel", { target, why }),
    });
  return h(
    "article.entry",
    stop(`work-${target}`),
    h("span.numeral", work.chapter ?? "§"),
    h(
      "div",
      h(
        "h3",
        h(
          "a",
          { href: page, "data-key": "Enter" },
          work.title ? inBook("span", bareTitle(work.title)) : nameOf(target),
        ),
      ),
      work.objective && inBook("p.serif.clamp", work.objective),
      h(".standing", work.stage && gates(work), standing(withStage(work)), inTemporal(work)),
      tasksOf(work),
    ),
    h(
      ".actions",
      needsDecision(work) &&
        h("a.button.primary", { href: page }, work.waiting_for === "selection" ? _("Choose") : _("Read")),
      goOn(work, target),
      work.again ? keepThePlan(target) : mayStop && button(_("Stop"), cancel, { kind: "bare" }),
    ),
  );
}

function fallingDue(row) {
  const when = row.overdue
    ? h("b.late", ngettext("{count} chapter overdue", "{count} chapters overdue", row.at - row.due))
    : dueOf(row);
  const name = inBook("a", { href: link("timeline") }, row.name);
  return h("p.falling", name, h("span.quiet", joined([term("ledger", row.ledger), when])));
}

function lastWritten({ latest, premise }) {
  if (!latest) return premise && h("section.recap", h("h2.rule", _("Premise")), inBook("p", premise));
  const { chapter, title, summary } = latest;
  const name = joined([nameOf(chapter), bareTitle(title) && inBook("span", bareTitle(title))]);
  return h(
    "section.recap",
    h("h2.rule", _("Where you left off")),
    h("h3", h("a", { href: link(`review/${chapter}`) }, name)),
    inBook("p", summary),
  );
}

function aside(inbox) {
  const { unwritten, batch, confirmed } = inbox;
  const batchRuns = batch && !["finished", "cancelled"].includes(batch.state);
  const mayBegin = confirmed && !batchRuns;
  const begun = inbox.open.some((work) => work.chapter === unwritten);
  const write = () => send("work", { target: unwritten }, () => go(link(`choose/${unwritten}`)));
  return h(
    "aside",
    h("p.tally", h("b", figure(inbox.settled)), ngettext("chapter settled", "chapters settled", inbox.settled)),
    h(
      ".stack",
      mayBegin && !begun && button(_("Write chapter {unwritten}", { unwritten }), write, { kind: "primary" }),
      mayBegin && button(_("Start a batch"), () => startBatch(unwritten)),
      confirmed && button(_("Plan ahead"), () => startPlanning()),
      h("a.button", { href: link("plan") }, _("See the plan")),
      button(_("Take in my edits"), () => send("sync", {}, () => toast(_("Your edits are taken in."))), {
        title: _("What you changed in cards, ledgers or the manuscript, in your own editor"),
      }),
    ),
  );
}
