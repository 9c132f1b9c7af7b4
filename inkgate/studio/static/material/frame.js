// What stands around each of these pages, and the parts that their forms and previews are made of.

import { Refusal, upload } from "../api.js";
import { inPageWords } from "../commands.js";
import { h, joined } from "../dom.js";
import { ask, reason } from "../forms.js";
import { goOn, standing, tasksOf } from "../progress.js";
import { _, duration, figure, inBook, money, nameOf, ngettext, pick } from "../say.js";
import { commandOf, link } from "../stage.js";
import { button, heading, send } from "../widgets.js";

const AT_ONCE = 30;
const NAME_LENGTH = 30;
let latestOutcome = null;

addEventListener("hashchange", () => (latestOutcome = null));

/** `draw` tells what came of the author's last act, at the top of the page, until they leave it. */
export function tellOutcome(draw) {
  latestOutcome = draw;
  scrollTo(0, 0);
}

export const frame = (title, lead, reading, ...content) =>
  h(
    ".column.broad.material",
    heading(null, h("h1", title), h("p.lead", lead)),
    latestOutcome && h("section.outcome", { role: "status" }, latestOutcome()),
    reading && underWay(reading),
    content,
  );

/** Notes, a voice, lessons, a study, an extraction and an audit are all read by the book's one reading. */
function underWay(reading) {
  const stop = () =>
    ask(_("Stop the reading"), {
      memory: "stop.reading",
      intro: _(
        "Everything that is waiting to be read stops too. What has been read is kept, and is not paid for again.",
      ),
      fields: [reason()],
      run: ({ why }) => send("cancel", { target: "reading", why }),
    });
  const isRunning = reading.state === "running";
  return h(
    "section.batch",
    { role: "status" },
    h("h2", { class: isRunning && "running" }, nameOf("reading")),
    h("p", standing(reading)),
    isRunning && h("p.quiet", _("You can leave this page, and come back.")),
    tasksOf(reading),
    h(".actions", goOn(reading, "reading"), button(_("Stop the reading"), stop, { kind: "bare" })),
  );
}

export const wayOn = (command) => commandOf({ command });
export const linkButton = (label, path, params) => h("a.button", { href: link(path, params) }, label);
export const rule = (title) => h("h2.rule", title);

/** A message may name an option of the command line. Here it names the field that has that `flag`. */
export const inFormWords = (message, fields = []) =>
  inPageWords(message).replace(/--[a-z-]+/g, (flag) => {
    const field = fields.find((each) => each.flag === flag);
    return field ? _("“{label}”", { label: field.label }) : flag;
  });

/** Each is a message in both languages, or in the book's. */
export const warnings = (messages, fields) =>
  some(messages, (each) =>
    typeof each === "string"
      ? inBook("p.notice", inFormWords(each, fields))
      : h("p.notice", inFormWords(pick(each), fields)),
  );

/** A long list, a few rows at a time. */
export function some(rows, draw, from = 0) {
  const left = rows.length - from - AT_ONCE;
  function onclick({ currentTarget }) {
    const { parentNode: place } = currentTarget;
    place.replaceWith(
      ...some(rows, draw, from + AT_ONCE)
        .flat(Infinity)
        .filter(Boolean),
    );
  }
  const more =
    left > 0 && h("button", { type: "button", onclick }, _("Show more ({left} left)", { left: figure(left) }));
  return [rows.slice(from, from + AT_ONCE).map((row, at) => draw(row, from + at)), more && h("p.more", more)];
}

export const folded = (id, summary, ...content) => h("details", { id }, h("summary", summary), content);
export const excerpt = (paragraphs) =>
  h(
    ".excerpt",
    some(paragraphs, (text) => inBook("p", text)),
  );

/** `assuming` is what the estimate rests on. */
export function cost(expected, assuming) {
  if (!expected) return h("p.estimate", _("It costs nothing: no model is called."));
  const sums = [
    expected.chapters > 0 && ngettext("{count} chapter", "{count} chapters", expected.chapters),
    _("{amount} tokens", { amount: figure(expected.tokens) }),
    assuming,
    expected.cost != null && _("costing {cost}", { cost: money(expected.cost) }),
    expected.seconds && duration(expected.seconds),
    expected.unpriced.length && _("no price is set for some models"),
  ];
  return h("p.estimate", _("Estimate: {sums}", { sums: joined(sums).join("") }));
}

export const number = (name, label, more) => ({ name, label, type: "number", max: 100000, half: true, ...more });
export const span = (hint) => [number("first", _("From chapter"), { hint }), number("last", _("To chapter"))];

export const fileField = (more) => ({
  name: "file",
  type: "file",
  label: _("A file"),
  hint: _("Text, Markdown or Word."),
  ...more,
});
export const pastedField = () => ({ name: "pasted", type: "text", label: _("Or paste the text here") });
export const encodingField = () => ({
  name: "encoding",
  label: _("Encoding"),
  flag: "--encoding",
  half: true,
  options: [
    ["", _("Detect it")],
    ["utf-8", "UTF-8"],
    ["gb18030", "GBK"],
    ["big5", "Big5"],
    ["utf-16", "UTF-16"],
  ],
});

/** The upload and its encoding. Pasted text is sent as a file, named after its first line. */
export async function given({ file, pasted, encoding }, { optional } = {}) {
  if (file && pasted.trim())
    throw new Refusal(_("Give a file or pasted text, not both. Clear the text to use the file."));
  if (file) return { file, encoding: encoding || null };
  if (pasted.trim()) {
    const [line] = pasted.trim().split("\n");
    const name = [...line.replace(/[^\p{L}\p{N}]+/gu, " ").trim()].slice(0, NAME_LENGTH).join("") || "text";
    return { file: await upload([new File([pasted], `${name}.${/^#+ /m.test(pasted) ? "md" : "txt"}`)]) };
  }
  if (optional) return {};
  throw new Refusal(_("Choose a file, or paste the text."));
}
