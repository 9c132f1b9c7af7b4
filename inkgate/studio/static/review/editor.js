// Editing the text. Every keystroke is kept in the browser, with the hash of the text that it began from.

import { fill, h } from "../dom.js";
import { ask } from "../forms.js";
import { keep, recall } from "../kept.js";
import { inBook, t } from "../say.js";
import { commandOf, go, link, redraw } from "../stage.js";
import { button, send, whileBusy } from "../widgets.js";
import { compareInto } from "./diff.js";

export function editor(view) {
  const { chapter } = view;
  const memory = `text.${chapter}`;
  const unsaved = recall(memory);
  let base = unsaved?.base ?? view.hash;
  const note = h("span.quiet");
  const trouble = h(".trouble", { role: "alert" });
  const tell = () =>
    fill(note, t(recall(memory) ? "editor.unsaved" : view.state === "settled" ? "editor.settled" : "editor.open"));
  const remember = () => {
    keep(memory, area.value === view.prose ? null : { base, text: area.value });
    tell();
  };
  const area = inBook("textarea.manuscript", {
    id: "manuscript",
    "aria-label": t("tab.editor"),
    value: unsaved?.text ?? view.prose,
    oninput: remember,
  });
  const save = h("button.primary", t("editor.save"));
  const onsubmit = (event) => {
    event.preventDefault();
    const text = area.value;
    const taken = () => {
      // Whatever was typed while it was on its way is still unsaved.
      if (area.value === text) keep(memory, null);
      go(link(`review/${chapter}`));
    };
    if (text === view.prose) return taken();
    const refused = (error) => fill(trouble, h("p", error.message), commandOf(error));
    return whileBusy(save, () => send(`review/${chapter}/text`, { snapshot: { seen: base }, text }, taken), refused);
  };
  const discard = () =>
    ask(t("editor.discard"), {
      memory: "discard",
      intro: t("editor.discardIntro"),
      run() {
        keep(memory, null);
        redraw();
      },
    });
  const rebase = () => {
    base = view.hash;
    remember();
    redraw();
  };
  tell();
  return h(
    "form.leaf",
    { onsubmit },
    base !== view.hash && conflict(chapter, area.value, rebase),
    area,
    h("footer.bar", trouble, note, h(".actions", button(t("editor.discard"), discard, { kind: "bare" }), save)),
  );
}

function conflict(chapter, text, rebase) {
  const diff = h(".diff");
  compareInto(diff, chapter, { text });
  return h("section.conflict", h(".notice", h("p", t("editor.conflict")), button(t("editor.rebase"), rebase)), diff);
}
