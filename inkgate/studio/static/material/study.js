// Taking a reference novel apart, and adopting its patterns as guidance for the planner.

import { download, get } from "../api.js";
import { h } from "../dom.js";
import { linesOf, numberOf } from "../forms.js";
import { _, figure, inBook, pick } from "../say.js";
import { button } from "../widgets.js";
import { cost, encodingField, fileField, folded, frame, number, rule, span, warnings } from "./frame.js";
import { offer, offerButton } from "./offer.js";

const fields = () => [
  fileField({
    label: _("The novel"),
    hint: _("Text, Markdown, Word or EPUB, or a file for each chapter."),
    multiple: true,
    required: true,
  }),
  ...span(_("Left blank, the whole book.")),
  number("sample", _("Or so many chapters, spread evenly"), {
    hint: _("A sample costs less, and can be widened later."),
  }),
  encodingField(),
  {
    name: "pattern",
    flag: "--pattern",
    label: _("How its headings begin"),
    hint: _("Only if its chapters are not found. A regular expression, such as Day \\d+"),
  },
];

export const load = () => get("study");

const giving = () =>
  offer({
    path: "study",
    fields: fields(),
    body: ({ file, first, last, sample, encoding, pattern }) => ({
      file,
      first: numberOf(first),
      last: numberOf(last),
      sample: numberOf(sample),
      encoding: encoding || null,
      pattern: pattern || null,
    }),
    preview: ({ name, total, unread, calls, warnings: heard, estimate }) => [
      h("h3", name),
      h(
        "p",
        _("Chapters in all: {total}. To read now: {unread}. Calls to a model: {calls}.", {
          total: figure(total),
          unread,
          calls: figure(calls),
        }),
      ),
      warnings(heard, fields()),
      cost(estimate),
    ],
    confirm: ({ calls }) => (calls ? _("Study it") : _("Show its report")),
  });

const guidance = (text) =>
  h(
    ".excerpt",
    linesOf(text.replace(/<!--.*?-->/gs, "")).map((line) => inBook("p", line.replace(/^(#+|[-*]) /, ""))),
  );

const changeGuidance = (label, drop, attributes) =>
  offerButton(
    label,
    {
      path: "study/guidance",
      request: { drop },
      preview: ({ text, replaces }) => [
        text && [h("p", _("The planner, and no other role, would be given this:")), guidance(text)],
        replaces && replaces !== text && [h("p", _("This would go to the archive:")), guidance(replaces)],
      ],
      outcome: () => h("p", drop ? _("The planner no longer has them.") : _("The planner now has these patterns.")),
    },
    attributes,
  );

const findings = ({ name, headline, read, patterns, limits, can_adopt }) =>
  h(
    "section.sheet",
    h(
      ".effect",
      h("h3", name),
      h("p", pick(headline)),
      h(
        "ul",
        patterns.map((line) => h("li", pick(line))),
      ),
      limits.map((line) => h("p.quiet", pick(line))),
    ),
    h(
      ".actions",
      read > 0 && button(_("Download the report"), () => download("study/report"), { kind: "primary" }),
      can_adopt && changeGuidance(_("Adopt its patterns"), false),
    ),
  );

export const draw = ({ study, adopted, reading }) =>
  frame(
    _("Study a novel"),
    _("See how it hooks, pays off and paces itself. Its text and names never reach the writer."),
    reading,
    study ? [findings(study), folded("give", _("Read more of it, or study another"), giving())] : giving(),
    adopted && [
      rule(_("Patterns that the planner follows")),
      guidance(adopted),
      h(".actions", changeGuidance(_("Take them away"), true)),
    ],
  );
