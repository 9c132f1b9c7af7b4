// Taking the book out: as a file, or a chapter at a time for a serial platform.

import { download, get } from "../api.js";
import { copyable } from "../copying.js";
import { fill, h, joined } from "../dom.js";
import { form, optionsOf } from "../forms.js";
import { _, figure, languages, ngettext, pick } from "../say.js";
import { link } from "../stage.js";
import { empty, heading, modal, send, toast } from "../widgets.js";
import { labelled, labels, relabel } from "./labels.js";

export const load = () => get("export");

export function draw({ last, open, details }) {
  const nothing = empty(_("No chapter has been written yet."), h("a.button", { href: link("inbox") }, _("Inbox")));
  return h(
    ".column.transfer",
    heading(null, h("h1", _("Export"))),
    last || open ? [h("h2.rule", _("As a file")), asFile(last)] : nothing,
    (last || open) > 0 && [h("h2.rule", _("To paste into a serial platform")), toPaste(last)],
    h("h2.rule", _("On the cover and the title page")),
    published(details),
  );
}

const drafts = () => ({
  name: "drafts",
  type: "check",
  label: labels().drafts,
  hint: _("Chapters that are still open, and edits that are not yet taken in."),
});
const warned = (warnings) => warnings.map((warning) => h("p.warning", labelled(warning)));

function asFile(last) {
  const outcome = h("div", { role: "status" });
  async function run(values) {
    fill(outcome);
    const asked = { ...values, language: languages.page };
    const { path, chapters, extras, length, unit, warnings } = await get("export/report", asked).catch(relabel);
    await download("export/file", asked);
    const sums = [
      ngettext("{count} chapter", "{count} chapters", chapters),
      extras > 0 && ngettext("{count} extra", "{count} extras", extras),
      `${figure(length)} ${pick(unit)}`,
    ];
    fill(outcome, h("p", joined([h("code", path), ...sums])), warned(warnings));
  }
  const number = (name, label, placeholder) => ({ name, label, placeholder, type: "number", half: true });
  const formats = { epub: "EPUB", docx: "Word (DOCX)", txt: _("Plain text"), md: "Markdown" };
  return form({
    memory: "export",
    fields: [
      { name: "format", label: _("Format"), value: "epub", options: optionsOf(formats), half: true },
      number("volume", _("Only this volume"), _("All")),
      number("first", labels().chapters, 1),
      number("last", _("To chapter"), last || null),
      drafts(),
    ],
    outro: outcome,
    confirm: _("Download"),
    run,
  });
}

function toPaste(last) {
  async function run(values) {
    const { title, text, length, unit, warnings } = await get("export/paste", values).catch(relabel);
    const counted = _("Length, as platforms count it: {length} {unit}", { length: figure(length), unit: pick(unit) });
    modal(title, h("p.quiet", counted), warned(warnings), copyable(text, title));
  }
  return form({
    memory: "export.paste",
    fields: [{ name: "chapter", type: "number", label: _("Chapter"), value: last || 1, required: true, half: true }, drafts()],
    confirm: _("Show the text"),
    run,
  });
}

function published({ pen_name, blurb, cover }) {
  const hint = cover ? _("The book has a cover. Choose a picture to replace it.") : _("A JPEG or PNG picture.");
  const saved = (forget) => () => {
    forget();
    toast(_("Saved."));
  };
  return form({
    memory: "export.details",
    intro: h("p.quiet", _("These go into EPUB and Word files.")),
    fields: [
      { name: "pen_name", label: _("The pen name"), value: pen_name },
      { name: "blurb", type: "text", label: _("The blurb"), value: blurb },
      { name: "cover", type: "file", accept: "image/jpeg,image/png", label: _("The cover"), hint },
      cover && { name: "no_cover", type: "check", label: _("Take the cover away") },
    ],
    confirm: _("Save"),
    run: (values, changes, forget) => send("export/details", changes, saved(forget)),
  });
}
