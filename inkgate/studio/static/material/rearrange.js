// Putting a chapter in, and setting one aside.

import { get } from "../api.js";
import { h } from "../dom.js";
import { reason } from "../forms.js";
import { _, ngettext, pgettext } from "../say.js";
import { go, link } from "../stage.js";
import { button, send, tabs } from "../widgets.js";
import { latestChange, movePreview } from "./bookwide.js";
import { encodingField, fileField, frame, given, linkButton, number, pastedField } from "./frame.js";
import { offer } from "./offer.js";

export const load = () => get("bookwide");

function inserted({ chapter, has_text, can_write }) {
  const write = () => send("work", { target: chapter }, () => go(link("inbox")));
  const said = h("p", _("The new chapter is chapter {number}.", { number: chapter }));
  if (!has_text) return [said, can_write && button(_("Have it written"), write)];
  return [
    said,
    h("p", _("Your text waits in the inbox, to be read for what it makes true.")),
    linkButton(_("Inbox"), "inbox"),
  ];
}

const insertion = (chapter) =>
  offer({
    path: "insert",
    name: `insert.${chapter ?? ""}`,
    fields: [
      number("chapter", _("Before chapter"), { value: chapter, required: true }),
      fileField({ label: _("Its text, if you have written it") }),
      pastedField(),
      encodingField(),
      reason({ type: "line" }),
    ],
    body: async (values) => ({
      chapter: Number(values.chapter),
      why: values.why,
      ...(await given(values, { optional: true })),
    }),
    preview: movePreview,
    confirm: () => _("Insert the chapter"),
    outcome: inserted,
  });

const removed = ({ chapter, breaks }) => [
  h("p", _("What was chapter {number} has been set aside.", { number: chapter })),
  breaks.length > 0
    ? [
        h(
          "p",
          ngettext(
            "{count} passage rested on it, and waits in the inbox.",
            "{count} passages rested on it, and wait in the inbox.",
            breaks.length,
          ),
        ),
        linkButton(_("Inbox"), "inbox"),
      ]
    : linkButton(_("Contents"), "chapters"),
];

const removal = (chapter) =>
  offer({
    path: "remove",
    name: `remove.${chapter ?? ""}`,
    fields: [
      number("chapter", _("The chapter to remove"), { value: chapter, required: true }),
      reason({ type: "line" }),
    ],
    body: ({ chapter, why }) => ({ chapter: Number(chapter), why }),
    preview: movePreview,
    confirm: ({ chapter }) => _("Remove chapter {number}", { number: chapter }),
    outcome: removed,
  });

export function draw({ latest }, { parts: [what = "insert"], params: { chapter } }) {
  const tab = (name, label) => ({ href: link(`rearrange/${name}`, { chapter }), label, current: name === what });
  return frame(
    _("Insert or remove a chapter"),
    _("Later chapters move, with their state, plans and due dates. No model is called."),
    null,
    latestChange(latest),
    tabs([tab("insert", _("Insert")), tab("remove", pgettext("a chapter", "Remove"))], _("Insert or remove a chapter")),
    what === "remove" ? removal(chapter) : insertion(chapter),
  );
}
