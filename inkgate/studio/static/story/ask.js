// Asking about the story in plain words, and the answers so far.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { placeOf, quotation } from "../facts.js";
import { ask, form, numberOf } from "../forms.js";
import { _, figure, money, pick } from "../say.js";
import { link, linkWith, route } from "../stage.js";
import { button, empty, pager, send, stop } from "../widgets.js";
import { slider, storyPage } from "./frame.js";

export const { load, draw } = storyPage({
  load: ({ params: { at, page } }) => get("story/answers", { at, page }),
  controls: (data, params, set) => h(".column.asking", questionForm(data, params.as, slider(data, set))),
  body: (data) =>
    data.rows.length
      ? h(".column", data.rows.map(answer), pager(data))
      : empty(_("Ask anything about the settled chapters. Each answer quotes the book, or says that the book does not tell.")),
});

/** A new question heads the first page, and the next is put to the same character. */
const put = (question, taken) =>
  send("story/answers/ask", question, () => {
    taken?.();
    history.replaceState(null, "", linkWith({ page: null, as: question.seer || null }));
  });

function questionForm({ people, estimate }, seer, asOf) {
  const options = people && [["", _("The whole story")], ...people.map((name) => [name, name])];
  const spend = { tokens: figure(estimate.tokens), cost: estimate.cost && money(estimate.cost) };
  const price = estimate.cost
    ? _("Two model calls: up to about {tokens} tokens, costing {cost}.", spend)
    : _("Two model calls: up to about {tokens} tokens.", spend);
  return form({
    memory: "question",
    fields: [
      { name: "question", type: "text", label: _("Your question"), required: true },
      { name: "seer", label: _("As seen by"), options, value: seer, placeholder: _("The whole story") },
    ],
    outro: asOf,
    confirm: _("Ask"),
    others: h("span.quiet", price),
    run: (typed, _changes, forget) => put({ ...typed, at: numberOf(route().params.at ?? "") }, forget),
  });
}

function answer(asked) {
  const about = [
    asked.at ? _("As of chapter {chapter}", { chapter: asked.at }) : _("Before chapter 1"),
    asked.seen_by && _("as {name} sees it", { name: asked.seen_by }),
    asked.tokens > 0 && _("{tokens} tokens", { tokens: figure(asked.tokens) }),
  ];
  const again = () => put({ question: asked.question, at: asked.looks_back ? asked.at : null, seer: asked.seen_by });
  const remove = () =>
    ask(_("Remove this question"), { intro: asked.question, run: () => send("story/answers/forget", { id: asked.id }) });
  return h(
    "article.hit.answer",
    stop(asked.id),
    h("h2", asked.question),
    h("p.quiet", joined(about)),
    outcome(asked),
    asked.untold && h("p", _("The book does not tell: {what}", { what: asked.untold })),
    asked.unverified.map((what) => h("p.notice", _("Unverified, since its quote could not be found: {what}", { what }))),
    h(".actions", asked.state === "failed" && button(_("Ask again"), again), button(_("Remove"), remove)),
  );
}

function outcome({ state, answer: said, statements, trouble }) {
  if (state === "running") return h("p.running", { role: "status" }, _("Looking it up…"));
  if (state === "waiting") return h("p", h("a", { href: link("tasks") }, pick(trouble)));
  if (state === "failed") {
    const models = h("a", { href: link("models") }, _("Go to: {page}", { page: _("Models") }));
    return h(".trouble", { role: "alert" }, h("p", trouble ? pick(trouble) : said), trouble && h("p.quiet", models));
  }
  if (state === "untold") return h("p.said", said);
  return statements.map(({ says, quotes, places }) => [
    h("p.said", says),
    quotes.map((quote, at) => cited(quote, places[at])),
  ]);
}

function cited({ source, quote, chapter, paragraph, path, changed }, where) {
  if (changed) return quotation(quote, _("Chapter {number}, as it was then", { number: chapter }));
  if (source === "chapter") return quotation(quote, placeOf(chapter, paragraph, quote));
  if (source !== "extra") return quotation(quote, pick(where));
  const page = path.split("/").at(-1).replace(".md", "");
  return quotation(quote, h("a", { href: link(`extra/${page}`, { p: paragraph }) }, pick(where)));
}
