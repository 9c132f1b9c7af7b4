// The author's set-up: making a book, changing what it is meant to be, and confirming that.

import { get } from "../api.js";
import { h } from "../dom.js";
import { form, linesOf, numberOf, optionsOf } from "../forms.js";
import { languages, pick, t, tagOf } from "../say.js";
import { go, link } from "../stage.js";
import { heading, send, toast } from "../widgets.js";

export const load = () => get("setup");
export const holds = (shown, latest) => shown.seen !== latest.seen;

function described({ setup, seen, limits, unit }) {
  const half = (name, more) => ({ name, value: setup[name], half: true, ...more });
  const bound = (name, usual) => ({
    ...half(name, { type: "number", min: 0, value: setup.chapter_length?.[name], placeholder: usual }),
    hint: unit ? pick(unit) : t("setup.unit"),
  });
  return [
    { name: "project_title", value: setup.project_title, required: true, half: !seen },
    !seen &&
      half("language", {
        value: tagOf(languages.page),
        options: [
          ["en", "English"],
          ["zh-CN", "中文"],
        ],
      }),
    { name: "premise", type: "text", value: setup.premise, placeholder: t("setup.premiseExample") },
    half("genre"),
    half("audience"),
    half("pov", { placeholder: t("setup.povExample") }),
    half("tone", { value: setup.tone.join(t("comma")) }),
    { name: "content_boundaries", type: "text", value: setup.content_boundaries.join("\n"), hint: t("oneALine") },
    bound("min_cjk", limits?.min_length),
    bound("max_cjk", limits?.max_length),
    {
      name: "automation_mode",
      value: setup.automation_mode,
      options: optionsOf("mode", ["economy", "standard", "deep"]),
    },
    !setup.author_confirmed && {
      name: "confirm",
      type: "check",
      label: t("setup.confirm"),
      hint: t("setup.confirmHint"),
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
      toast(t("saved"));
      if (confirm) go(link("inbox"));
    });
  }
  return h(
    ".column",
    heading(
      t("nav.setup"),
      h("h1", t(seen ? "setup.title" : "setup.new")),
      seen && h("p.quiet", t(setup.author_confirmed ? "setup.confirmed" : "inbox.unconfirmedSetup")),
    ),
    !seen && h(".notice", h("p", t(data.crowded ? "setup.crowded" : "setup.folder"), " ", h("code", data.folder))),
    form({ memory: "setup", fields: described(data), confirm: t(seen ? "save" : "setup.create"), run }),
  );
}
