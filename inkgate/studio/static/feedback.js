// Comments and votes, as the author's pages and the guests' both draw them.
//
// `talk` is {identity, role, act, more}. act(verb, body) sends one of "comment", "reply", "withdraw", "close" and "vote"
// for that chapter, and shows the outcome. more(thread), which is optional, gives further buttons for a thread.
// Threads and tallies are as inkgate/operations/threads.py has them. The styles are in styles/feedback.css.

import { h, joined } from "./dom.js";
import { ask } from "./forms.js";
import { _, commaList, inBook, languages, ngettext, pgettext, tagOf } from "./say.js";
import { extentOf, within } from "./selection.js";
import { button, stop } from "./widgets.js";

const cardOf = (thread) => `comment-${thread.id}`;
const onText = (threads) => threads.filter(({ on }) => on !== "option");
export const onOption = (threads, letter) => threads.filter(({ option, fate }) => option === letter && fate !== "gone");

/** Those on the whole chapter, and those whose words are gone. */
export const looseThreads = (threads) => onText(threads).filter(({ passage }) => !passage);
export const threadsBeside = (threads, { paragraph }) => threads.filter(({ passage }) => passage?.first === paragraph);

/** What open threads have of a paragraph, as marked() takes it. */
export function threadMarks(threads, paragraph) {
  return threads.flatMap((thread) => {
    const range = thread.passage && !thread.closed && within(paragraph, thread.passage);
    const onclick = () => getSelection().isCollapsed && document.getElementById(cardOf(thread))?.focus();
    const wrap = (inner) => h("mark.commented", { "data-card": cardOf(thread), onclick }, inner);
    return range ? [{ ...range, wrap }] : [];
  });
}

const quoted = (words, note) => h("blockquote.quoted", inBook("span", words), note && h("cite", note));
const wordsField = (label, required = true) => ({ name: "words", type: "text", label, required });

/** On a `passage` from selection.js, on an `option` by its letter, or with neither on the whole chapter. */
export function askForComment(talk, seen, { passage, option, suggest = false } = {}) {
  const title = option
    ? _("Comment on option {letter}", { letter: option.toUpperCase() })
    : passage
      ? _("Comment on these words")
      : _("Comment on the whole chapter");
  ask(suggest ? _("Suggest wording") : title, {
    memory: `comment.${talk.identity}.${suggest}.${passage ? passage.before + passage.quote : [option, option && seen]}`,
    intro: passage && quoted(passage.quote),
    fields: [
      suggest && { name: "suggestion", type: "text", label: _("Your wording"), value: passage.quote },
      wordsField(suggest ? _("Why, if you like") : _("Your comment"), !suggest),
    ],
    confirm: _("Send"),
    async run(typed) {
      await talk.act("comment", { seen, passage: extentOf(passage), option, ...typed });
      getSelection().removeAllRanges();
    },
  });
}

const speakerOf = ({ name, role }) => (role === "author" ? _("The author") : name);

const dateOf = (at) =>
  h(
    "time",
    { datetime: at },
    new Date(at).toLocaleString(tagOf(languages.page), { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" }),
  );

function remark(talk, { id, words, mine, withdrawn, new: isNew, ...by }, ...about) {
  const title = mine ? _("Withdraw the comment") : _("Remove the comment");
  const withdraw = () =>
    ask(title, {
      memory: `withdraw.${id}`,
      intro: [words && quoted(words), h("p.quiet", _("Its words are erased for everyone, and cannot be brought back."))],
      run: () => talk.act("withdraw", { id }),
    });
  return h(
    ".remark",
    h(
      "header",
      h("b", speakerOf(by)),
      by.role === "editor" && h("span", pgettext("guest", "editor")),
      dateOf(by.at),
      isNew && h("span.stamp", pgettext("comment", "New")),
      !withdrawn && (mine || talk.role === "author") && button("×", withdraw, { kind: "bare", title, "aria-label": title }),
    ),
    about,
    withdrawn ? h("p.quiet", _("This comment was withdrawn.")) : words && h("p", words),
  );
}

function subject({ on, option, fate, quote, passage, suggestion }) {
  const letter = option?.toUpperCase();
  const said = {
    chapter: fate === "same" ? _("On the whole chapter") : _("On an earlier version of the chapter"),
    option: fate === "gone" ? _("On option {letter} of an earlier set", { letter }) : _("Option {letter}", { letter }),
  }[on];
  const since = { gone: _("no longer in the text"), edited: _("as it read then") }[fate];
  return [
    said && h("p.quiet", said),
    quote && since && quoted(quote, since),
    suggestion !== null &&
      inBook(
        "p.suggested",
        passage && h("del", passage.quote),
        suggestion ? [" ", h("ins", suggestion)] : h("small", " ", _("Cut these words")),
      ),
  ];
}

export function threadCard(talk, thread) {
  const { id, closed, remarks } = thread;
  const [first, ...replies] = remarks;
  const reply = () =>
    ask(_("Reply"), {
      memory: `reply.${id}`,
      intro: remarks.at(-1).words && quoted(remarks.at(-1).words, speakerOf(remarks.at(-1))),
      fields: [wordsField(_("Your reply"))],
      confirm: _("Send"),
      run: ({ words }) => talk.act("reply", { id, words }),
    });
  const toggle = () => talk.act("close", { id, closed: !closed });
  const content = [
    remark(talk, first, subject(thread)),
    replies.map((each) => remark(talk, each)),
    h(
      ".actions.small",
      button(_("Reply"), reply),
      !closed && talk.more?.(thread),
      (first.mine || talk.role === "author") && button(closed ? _("Open it again") : pgettext("comment", "Close"), toggle),
    ),
  ];
  const why = { closed: pgettext("comment", "Closed"), revision: _("Revision ordered"), taken: _("Wording taken") }[closed];
  return h(
    "article.thread",
    { ...stop(cardOf(thread)), class: closed && "closed" },
    closed ? h("details", { id: `closed-${id}` }, h("summary", joined([speakerOf(first), why])), content) : content,
  );
}

const choiceName = (choice) =>
  ({ for: _("In favour"), against: pgettext("vote", "Against") })[choice] ??
  _("Option {letter}", { letter: choice.toUpperCase() });

/** A guest presses a choice to vote for it, and presses it again to take the vote back. The author only reads. */
export function tallyOf(talk, { on, seen, counts, voters, earlier, mine, required }) {
  const row = ([choice, count]) => {
    const label = [h("span", choiceName(choice)), " ", h("b", count)];
    const vote = () => talk.act("vote", { on, seen, choice: choice === mine ? null : choice });
    return h(
      "li",
      talk.role === "author"
        ? h("span.count", label)
        : button(label, vote, { id: `vote-${on}-${choice}`, "aria-pressed": `${choice === mine}` }),
      voters[choice]?.length > 0 && h("small", commaList(voters[choice])),
    );
  };
  const notes = [
    required > 0 && _("Approval needs {required} in favour, and has {count}.", { required, count: counts.for }),
    earlier > 0 &&
      ngettext(
        "{count} vote was on an earlier version, and does not count.",
        "{count} votes were on an earlier version, and do not count.",
        earlier,
      ),
  ];
  return h(
    ".ballot",
    { role: "group", "aria-label": _("Votes") },
    h("ul", Object.entries(counts).map(row)),
    notes.some(Boolean) && h("p.quiet", joined(notes, " ")),
  );
}
