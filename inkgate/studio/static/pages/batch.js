// A batch in the inbox: starting one, its progress, and steering it.

import { get } from "../api.js";
import { h, joined } from "../dom.js";
import { ask, numberOf } from "../forms.js";
import { inTemporal } from "../progress.js";
import { duration, figure, inBook, money, t } from "../say.js";
import { button, send, toast } from "../widgets.js";

const LIMITS = [
  { name: "max_tokens", type: "number", half: true },
  { name: "max_cost", type: "number", min: 0.0001, step: "any", half: true },
];
const limitsOf = (values) => ({ max_tokens: numberOf(values.max_tokens), max_cost: numberOf(values.max_cost) });
const costOf = (tokens, cost) => [t("tokens", figure(tokens)), cost != null && t("costing", money(cost))];

export function startBatch(first) {
  const outro = h("p.estimate");
  let latest = null;
  async function watch({ chapters }) {
    if (chapters === latest) return;
    latest = chapters;
    const expected = await get("batch/estimate", { chapters }).catch(() => null);
    if (chapters !== latest) return;
    const sums = expected && [
      t("batch.range", first, first + expected.chapters - 1),
      ...costOf(expected.tokens, expected.cost),
      expected.seconds && duration(expected.seconds),
      expected.unpriced.length && t("unpriced"),
    ];
    outro.textContent = sums ? t("batch.estimate", joined(sums).join("")) : "";
  }
  ask(t("batch.start"), {
    memory: "batch",
    intro: t("batch.intro"),
    fields: [
      { name: "chapters", type: "number", value: 10, max: 100000, required: true, half: true },
      { name: "ahead", type: "number", value: 10, max: 100, required: true, half: true },
      ...LIMITS,
      { name: "approve_clean", type: "check", hint: t("batch.approveClean") },
    ],
    outro,
    watch,
    run: ({ chapters, ahead, approve_clean, ...limits }) =>
      send("batch/start", {
        first,
        chapters: Number(chapters),
        ahead: Number(ahead),
        approve_clean,
        ...limitsOf(limits),
      }),
  });
}

export function batchCard(batch) {
  const { first, last, written, settled, state, spent } = batch;
  const size = last - first + 1;
  const tell = (what, body, taken) => send(`batch/${what}`, { batch: batch.id, ...body }, taken);
  const steer = () =>
    ask(t("batch.steer"), {
      memory: "steer",
      fields: [
        { name: "note", type: "text", required: true, placeholder: t("batch.steerExample") },
        { name: "chapters", label: t("field.forChapters"), type: "number", value: 5, required: true, half: true },
      ],
      run: ({ note, chapters }) =>
        tell("steer", { note, chapters: Number(chapters) }, (given) =>
          toast(t("batch.steered", given.first, given.last)),
        ),
    });
  const raise = () =>
    ask(t("batch.raise"), { memory: "raise", fields: LIMITS, run: (values) => tell("resume", limitsOf(values)) });
  const end = () => ask(t("batch.end"), { memory: "end", intro: t("batch.endIntro"), run: () => tell("cancel") });
  const bar = (kind, count) => h("span", { class: kind, style: { width: `${(100 * count) / size}%` } });
  return h(
    "section.batch",
    h("header", h("h2", t("batch.title", first, last)), h("span.label", t(`batch.${state}`)), inTemporal(batch)),
    h(".meter", bar("written", written), bar("settled", settled)),
    h(
      "p.quiet",
      joined([
        t("batch.count", written, size, settled),
        ...costOf(spent.input_tokens + spent.output_tokens, spent.cost),
        batch.seconds_left && t("batch.left", duration(batch.seconds_left)),
      ]),
    ),
    batch.detail && state !== "cancelled" && inBook("p", batch.detail),
    !["finished", "cancelled"].includes(state) &&
      h(
        ".actions",
        batch.waiting_for === "budget" && button(t("batch.raise"), raise, { kind: "primary" }),
        ["paused", "stale"].includes(state) && button(t("batch.resume"), () => tell("resume"), { kind: "primary" }),
        button(t("batch.steer"), steer),
        state !== "paused" && button(t("batch.pause"), () => tell("pause")),
        button(t("batch.end"), end, { kind: "bare" }),
      ),
  );
}
