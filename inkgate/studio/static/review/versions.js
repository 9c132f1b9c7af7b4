// The texts that a chapter has had, how each differs from the present one, and what was and was not repaired.

import { h, joined } from "../dom.js";
import { _, when } from "../say.js";
import { go, link } from "../stage.js";
import { button, empty } from "../widgets.js";
import { act } from "./actions.js";
import { compareInto } from "./diff.js";
import { beginEdit, unsavedEdit } from "./editor.js";
import { finding } from "./findings.js";

const originNames = () => ({
  draft: _("a draft"),
  repair: _("a repair"),
  rewording: _("a version that you picked"),
  edit: _("your edit"),
  brought: _("as you brought it"),
});

export const earlierVersions = (view) => view.versions.filter(({ sha256 }) => sha256 !== view.hash);

export function versions(view) {
  const listed = (title, findings) =>
    findings.length > 0 && [
      h("h2.label", title),
      findings.map((found) => finding(view, found, { past: true, quoted: true })),
    ];
  const beside = [listed(_("Not repaired"), view.unrepaired), listed(_("What was repaired"), view.repaired)];
  return h(
    ".leaf",
    { class: beside.some(Boolean) && "annotated" },
    beside.some(Boolean) && h("aside.margin.loose", beside),
    earlierVersions(view).length ? compared(view) : empty(_("The text stands as it was first written.")),
  );
}

function compared(view) {
  const earlier = earlierVersions(view);
  // The editor may make several repairs in a row, which are best seen together.
  const usual = earlier.findLast(({ origin, settled }) => settled || origin !== "repair") ?? earlier[0];
  const option = ({ sha256, origin, at, settled }) =>
    h("option", { value: sha256 }, joined([when(at), originNames()[origin], settled && _("was settled")]));
  const editFrom = (text) => {
    beginEdit(view, text);
    go(link(`review/${view.chapter}/editor`));
  };
  const diff = h(".diff");
  const actions = ({ text }) =>
    h(
      ".actions",
      (view.reopened || view.replaced) && button(_("Bring back the last version"), () => act(view, "restore")),
      !unsavedEdit(view) && button(_("Open that version in Edit"), () => editFrom(text)),
    );
  const compare = (version) => compareInto(diff, view.chapter, { version }, actions);
  const onchange = ({ target }) => compare(target.value);
  compare(usual.sha256);
  return [
    h(
      ".controls",
      h("label", _("Changes since"), h("select", { value: usual.sha256, onchange }, earlier.map(option))),
      h("span.quiet", h("del", _("cut")), " ", h("ins", _("added"))),
    ),
    diff,
  ];
}
