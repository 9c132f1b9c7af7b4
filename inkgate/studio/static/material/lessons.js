// Lessons: what is proposed from the author's corrections, what holds, and whether it helps.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { ask } from "../forms.js";
import { _, commaList, inBook, nameOf, ngettext, pgettext, pick, term } from "../say.js";
import { link } from "../stage.js";
import { button, send, stop, toast } from "../widgets.js";
import { cost, folded, frame, rule, warnings } from "./frame.js";
import { offerButton } from "./offer.js";

const ROLES = ["writer", "planner", "reviewer", "archivist"];
const withNoAfter = () => ({
  edit: _("(cut)"),
  rejection: _("(rejected)"),
  dismissal: _("(dismissed)"),
  state: _("(skipped)"),
});

export const load = () => get("lessons");

const decide = (action, lesson, more) =>
  send("lessons", { action, seen: lesson?.seen, ...more }, ({ status }) =>
    toast(
      status === "confirmed"
        ? _("It holds for every chapter that is not yet drafted.")
        : _("No role is given it, and it is not proposed again."),
    ),
  );

function word(title, action, lesson) {
  const { text, roles = ["writer"] } = lesson ?? {};
  ask(title, {
    memory: `lesson.${lesson?.seen ?? "new"}`,
    intro: _("A sentence or two, and who is to follow it."),
    fields: [
      { name: "rule", type: "text", label: _("The lesson"), value: text, required: true },
      ...ROLES.map((name) => ({
        name,
        type: "check",
        label: term("role", name),
        value: roles.includes(name),
        half: true,
      })),
    ],
    run: (values) => decide(action, lesson, { rule: values.rule, roles: ROLES.filter((role) => values[role]) }),
  });
}

const evidence = ({ chapter, kind, before, after, why }) =>
  h(
    "blockquote",
    joined(
      [
        before && inBook(after ? "del" : "span", before),
        after ? inBook("ins", after) : withNoAfter()[kind],
        why && _("You said: {why}", { why }),
      ],
      " ",
    ),
    h("cite", h("a.place", { href: link(`review/${chapter}`) }, nameOf(chapter))),
  );

const row = (lesson, about, ...actions) =>
  h(
    "article.change",
    stop(`lesson-${lesson.id}`),
    h(
      "div",
      h("p.label", commaList(lesson.roles.map((role) => term("role", role)))),
      inBook("p.lead", lesson.text),
      about,
    ),
    h(".actions.small", actions),
  );

const reword = (lesson, title) => button(_("Reword"), () => word(title, "edit", lesson));

const proposed = (lesson) =>
  row(
    lesson,
    lesson.evidence.map(evidence),
    button(pgettext("lesson", "Accept"), () => decide("confirm", lesson), { key: "y" }),
    reword(lesson, _("Accept it, as reworded")),
    button(_("Drop"), () => decide("decline", lesson), { key: "x" }),
  );

const holding = (lesson) =>
  row(
    lesson,
    [
      lesson.corrected &&
        h("p.quiet", _("From chapter {number}. {rates}", { number: lesson.since, rates: pick(lesson.corrected) })),
      lesson.evidence.length > 0 && folded(`why-${lesson.id}`, _("Where it came from"), lesson.evidence.map(evidence)),
    ],
    reword(lesson, _("Reword")),
    button(_("Retire"), () => decide("retire", lesson)),
  );

const aside = (lesson) =>
  row(
    lesson,
    null,
    button(_("Bring it back"), () => decide("confirm", lesson)),
  );

export function draw(data) {
  const learn = {
    path: "lessons/learn",
    preview: ({ estimate }) => [h("p", _("Your corrections are read in one call.")), cost(estimate)],
  };
  return frame(
    _("Lessons"),
    _("What you keep editing, rejecting and dismissing becomes a few standing rules."),
    data.reading,
    warnings(data.notices),
    data.proposed.length > 0 && [rule(_("Proposed")), data.proposed.map(proposed)],
    rule(_("Lessons that hold: {count} of at most {most}", { count: data.in_force.length, most: data.most })),
    data.in_force.map(holding),
    h(
      ".actions",
      button(_("Add a lesson"), () => word(_("Add a lesson"), "add")),
      data.can_learn && !data.reading && offerButton(_("Learn from my corrections now"), learn),
    ),
    data.unread > 0 &&
      h(
        "p.quiet",
        ngettext("{count} correction has yet to be read.", "{count} corrections have yet to be read.", data.unread),
      ),
    data.kinds.length > 0 && [
      rule(_("Are your corrections getting rarer?")),
      h(
        "dl.parts",
        data.kinds.map(({ name, rates }) => [h("dt", pick(name)), h("dd", pick(rates))]),
      ),
    ],
    data.set_aside.length > 0 && [rule(_("Dropped or retired")), data.set_aside.map(aside)],
  );
}
