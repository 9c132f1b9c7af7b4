// The author's set-up: making a book, changing what it is meant to be, and confirming that.

import { get } from "../api.js";
import { h } from "../dom.js";
import { form, linesOf, numberOf, optionsOf } from "../forms.js";
import { keep, recall } from "../kept.js";
import { _, commaList, languages, pick, tagOf } from "../say.js";
import { go, link } from "../stage.js";
import { heading, send, toast } from "../widgets.js";

export const load = () => get("setup");
export const holds = (shown, latest) => Boolean(shown.seen) && shown.seen !== latest.seen;

/** The form suggests the page's language as it first was. To switch the page later says nothing about the book. */
function firstLanguage() {
  keep("setup.language", recall("setup.language", tagOf(languages.page)));
  return recall("setup.language");
}

function described({ setup, seen, limits, unit }) {
  const half = (name, more) => ({ name, value: setup[name], half: true, ...more });
  const bound = (name, usual) => ({
    ...half(name, { type: "number", min: 0, value: setup.chapter_length?.[name], placeholder: usual }),
    hint: unit ? pick(unit) : _("Words, or Chinese characters."),
  });
  return [
    { name: "project_title", value: setup.project_title, required: true, half: !seen },
    !seen &&
      half("language", {
        value: firstLanguage(),
        options: [
          ["en", "English"],
          ["zh-CN", "中文"],
        ],
      }),
    {
      name: "premise",
      type: "text",
      value: setup.premise,
      placeholder: _("A tide clerk finds one name too many in her book."),
    },
    half("genre"),
    half("audience"),
    half("pov", { placeholder: _("Close third, past tense") }),
    half("tone", { value: commaList(setup.tone) }),
    { name: "content_boundaries", type: "text", value: setup.content_boundaries.join("\n"), hint: _("One to a line.") },
    bound("min_cjk", limits?.min_length),
    bound("max_cjk", limits?.max_length),
    {
      name: "automation_mode",
      value: setup.automation_mode,
      options: optionsOf({
        economy: _("Economy: two options, five calls a chapter"),
        standard: _("Standard: three options, six calls"),
        deep: _("Deep: five options, four reviewers, about ten calls"),
      }),
    },
    !setup.author_confirmed && {
      name: "confirm",
      type: "check",
      label: _("I confirm this set-up"),
      hint: _("Nothing is written, or spent, until you do."),
    },
  ];
}

function stored({ min_cjk: least, max_cjk: most, tone, content_boundaries: never, ...others }) {
  const bounds = Object.entries({ min_cjk: least, max_cjk: most }).filter(([, typed]) => typed !== undefined);
  return {
    ...others,
    tone: tone === undefined ? tone : linesOf(tone.replace(/[,，、]/g, "\n")),
    content_boundaries: never === undefined ? never : linesOf(never),
    chapter_length: bounds.length
      ? Object.fromEntries(bounds.map(([name, typed]) => [name, numberOf(typed)]))
      : undefined,
  };
}

export function draw(data) {
  const { seen, setup } = data;
  function run(values, changes, forget) {
    const { confirm = false, ...typed } = seen ? changes : values;
    return send("setup", { fields: stored(typed), seen, confirm }, () => {
      forget();
      keep("setup.language", null);
      toast(_("Saved."));
      if (confirm) go(link("inbox"));
    });
  }
  return h(
    ".column",
    heading(
      null,
      h("h1", seen ? _("What this book is") : _("Begin a book")),
      seen &&
        h(
          "p.lead",
          setup.author_confirmed
            ? _("Changes hold from the next chapter on.")
            : _("Writing begins once you have confirmed the set-up."),
        ),
    ),
    !seen &&
      h(
        ".notice",
        h(
          "p",
          data.crowded
            ? _("This folder already has files. They will be left alone, and the book made among them, in")
            : _("The book will be made in"),
          " ",
          h("code", data.folder),
        ),
      ),
    form({ memory: "setup", fields: described(data), confirm: seen ? _("Save") : _("Make the book"), run }),
  );
}
