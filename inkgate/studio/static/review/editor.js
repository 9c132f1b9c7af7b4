// Editing the text. Every keystroke is kept in the browser, with the hash of the text that it began from.

import { fill, h } from "../dom.js";
import { ask } from "../forms.js";
import { keep, recall } from "../kept.js";
import { _, inBook, pgettext } from "../say.js";
import { go, link, redraw, troubleOf } from "../stage.js";
import { button, send, whileBusy } from "../widgets.js";
import { compareInto } from "./diff.js";

const memoryOf = ({ identity }) => `text.${identity}`;
export const unsavedEdit = (view) => recall(memoryOf(view));
export const beginEdit = (view, text) =>
  keep(memoryOf(view), { base: view.hash, settled: view.snapshot.settled, text });

export function editor(view) {
  const { chapter } = view;
  const memory = memoryOf(view);
  const unsaved = unsavedEdit(view);
  const { base = view.hash, settled = view.snapshot.settled } = unsaved ?? {};
  const note = h("span.quiet");
  const trouble = h(".trouble", { role: "alert" });
  const tell = () =>
    fill(
      note,
      recall(memory)
        ? _("Not saved yet, and kept in this browser.")
        : view.state === "settled"
          ? _("This chapter is settled. More than a typo gets new state changes to approve.")
          : _("Your words are checked, and never repaired unasked."),
    );
  const remember = () => {
    keep(memory, area.value === view.prose ? null : { base, settled, text: area.value });
    tell();
  };
  const area = inBook("textarea.manuscript", {
    id: "manuscript",
    "aria-label": pgettext("tab", "Edit"),
    value: unsaved?.text ?? view.prose,
    oninput: remember,
  });
  const save = h("button.primary", _("Save and check"));
  const onsubmit = (event) => {
    event.preventDefault();
    const text = area.value;
    const taken = () => {
      // Whatever was typed while it was on its way is still unsaved.
      if (area.value === text) keep(memory, null);
      go(link(`review/${chapter}`));
    };
    if (text === view.prose) return taken();
    const refused = (error) => fill(trouble, troubleOf(error));
    const snapshot = { seen: base, settled };
    return whileBusy(save, () => send(`review/${chapter}/text`, { snapshot, text }, taken), refused);
  };
  const discard = () =>
    ask(_("Discard my edit"), {
      memory: "discard",
      intro: _("What you have typed and not saved will be lost."),
      run() {
        keep(memory, null);
        redraw();
      },
    });
  const rebase = () => {
    beginEdit(view, area.value);
    redraw();
  };
  tell();
  return h(
    "form.leaf",
    { onsubmit },
    (base !== view.hash || settled !== view.snapshot.settled) && conflict(view, base, area.value, rebase),
    area,
    h("footer.bar", trouble, note, h(".actions", button(_("Discard my edit"), discard, { kind: "bare" }), save)),
  );
}

function conflict({ chapter, hash, snapshot }, base, text, rebase) {
  const diff = h(".diff");
  compareInto(diff, chapter, { text });
  return h(
    "section.conflict",
    h(
      ".notice",
      h(
        "p",
        base === hash && snapshot.settled
          ? _(
              "The chapter was settled after you began this edit. Saving it now would make these changes in the manuscript.",
            )
          : _("You began this edit on an earlier text. Saving it now would make these changes to the present one."),
      ),
      button(_("Use mine all the same"), rebase),
    ),
    diff,
  );
}
