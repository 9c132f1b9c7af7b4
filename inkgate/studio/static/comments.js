// Guests' comments and votes on the author's pages, and what only the author can do with them.

import { get, post } from "./api.js";
import { h, joined } from "./dom.js";
import { tallyOf, threadCard } from "./feedback.js";
import { ask } from "./forms.js";
import { _, commaList, inBook, nameOf, ngettext, pick } from "./say.js";
import { link } from "./stage.js";
import { button, send, stop } from "./widgets.js";

/** What was new on arriving stays marked for as long as the author is on that page. */
const wasNew = new Set();
addEventListener("hashchange", () => wasNew.clear());

/** For the page that shows the chapter's "text", or its "options". */
export async function loadComments(chapter, on) {
  const { option_votes: optionVotes, ...said } = await get(`comments/${chapter}`);
  for (const remark of said.threads.flatMap(({ remarks }) => remarks)) remark.new ||= wasNew.has(remark.id);
  return { ...said, votes: on === "options" ? optionVotes : said.votes };
}

/** If the studio cannot be told, they only stay in the inbox. */
function markSeen({ chapter, unread }) {
  if (!unread.length || document.hidden) return;
  for (const id of unread) wasNew.add(id);
  post(`comments/${chapter}/seen`, { ids: unread }).catch(() => {});
}

/** `mayChange` says whether the chapter can be sent for revision now. */
function talkOf(said, mayChange) {
  const { chapter, identity } = said;
  const more = (thread) =>
    mayChange &&
    canReviseFrom(said, thread) && [
      button(_("Revise from this…"), () => reviseFrom(said, [thread])),
      thread.suggestion !== null && thread.passage && button(_("Take this wording…"), () => take(said, thread)),
    ];
  return { identity, role: "author", more, act: (verb, body) => send(`comments/${chapter}/${verb}`, body) };
}

const canReviseFrom = ({ votes }, { on, fate, closed }) =>
  !closed && (on === "option" ? votes?.on === "options" && fate !== "gone" : votes?.on === "text");

function reviseFrom({ chapter, notes, votes }, threads) {
  const field = ({ id, passage, quote, remarks: [first] }) => ({
    name: id,
    type: "text",
    label: joined([first.name, quote && `«${shortened(passage?.quote ?? quote)}»`]).join(""),
    value: notes[id],
    required: threads.length === 1,
  });
  ask(threads.length > 1 ? _("Revise from the comments") : _("Revise from this comment"), {
    memory: `revise-from.${threads.map(({ id }) => id)}`,
    intro: [
      h("p.quiet", _("The model is given these words as your own note, without any name. Change them as you like.")),
      threads.length > 1 && h("p.quiet", _("Empty a box to leave that comment out.")),
      threads[0].option && h("p.quiet", _("The planner rewrites the option, and the chapter is then written from it.")),
    ],
    fields: threads.map(field),
    confirm: _("Ask for a revision"),
    run(typed) {
      const kept = Object.fromEntries(Object.entries(typed).filter(([, words]) => words.trim()));
      return send(`comments/${chapter}/revise`, { seen: votes.seen, notes: kept });
    },
  });
}

const shortened = (words, most = 60) => ([...words].length > most ? `${[...words].slice(0, most).join("")}…` : words);

function take({ chapter, votes }, { id, passage, suggestion }) {
  const { before, quote, after } = passage;
  ask(_("Take this wording"), {
    memory: `take.${id}`,
    intro: [
      inBook("p.prose", before.split("\n").at(-1), h("del", quote), h("ins", suggestion), after.split("\n")[0]),
      h("p.quiet", _("It becomes your own edit, and is checked like any other.")),
    ],
    run: () => send(`comments/${chapter}/take`, { id, seen: votes.seen }),
  });
}

/** The tally, and the threads that have no place beside the text or the options. Once it is drawn, what was new has been seen. */
export function guestsSay(said, mayChange) {
  const { votes, threads, warning, damaged } = said;
  markSeen(said);
  const voted = votes && (votes.required || votes.earlier || Object.values(votes.counts).some(Boolean));
  const open = threads.filter((thread) => thread.on !== "option" && canReviseFrom(said, thread));
  const several = mayChange && open.length > 1;
  const hasPlace = ({ on, fate, passage }) => (votes?.on === "text" ? passage : on === "option" && fate !== "gone");
  const loose = threads.filter((thread) => !hasPlace(thread));
  if (!(voted || several || loose.length || damaged.length)) return null;
  return h(
    "section.column.guests-say",
    { "aria-label": _("Comments and votes") },
    voted && tallyOf(talkOf(said), votes),
    warning && votes?.on === "text" && h("p.quiet", pick(warning), " ", h("a", { href: link("readers") }, _("Readers"))),
    damaged.map((path) => h("p.quiet", _("{path} is damaged, and was passed over.", { path }))),
    loose.length > 0 && h(".threads", threadCards(said, loose, mayChange)),
    several && button(_("Revise from the comments…"), () => reviseFrom(said, open)),
  );
}

export const threadCards = (said, threads, mayChange) =>
  threads.map((thread) => threadCard(talkOf(said, mayChange), thread));

export const loadNews = () => get("comments");

/** For the inbox. */
export function newsFromGuests({ rows, total }) {
  const row = ({ chapter, comments, votes, names, choosing, unread }) => {
    const href = link(`${choosing ? "choose" : "review"}/${chapter}`);
    const counts = [
      comments > 0 && ngettext("{count} new comment", "{count} new comments", comments),
      votes > 0 && ngettext("{count} new vote", "{count} new votes", votes),
    ];
    return h(
      "article.entry",
      stop(`news-${chapter}`),
      h("span.numeral", chapter),
      h("div", h("h3", h("a", { href, "data-key": "Enter" }, joined([nameOf(chapter), ...counts]))), h("p.quiet", commaList(names))),
      h(".actions", button(_("Mark as seen"), () => send(`comments/${chapter}/seen`, { ids: unread }), { kind: "bare" })),
    );
  };
  const more = total - rows.length;
  return (
    total > 0 &&
    h(
      "section",
      h("h2.rule", _("From your readers")),
      rows.map(row),
      more > 0 && h("p.quiet", ngettext("And in {count} more chapter.", "And in {count} more chapters.", more)),
    )
  );
}
