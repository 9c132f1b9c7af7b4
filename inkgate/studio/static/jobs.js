// Work that takes minutes, which a route made with `routes.starts(path)` does. The author can leave and come back.
//
//   load:  job: await jobAt("audit")
//   start: send("audit", {...})
//   draw:  jobPanel(job, _("Auditing…"), (outcome) => h("p", ...))

import { get, Refusal } from "./api.js";
import { fill, h } from "./dom.js";
import { _, figure, pick } from "./say.js";
import { show, troubleOf } from "./stage.js";
import { button, send } from "./widgets.js";

const LOOK_MILLISECONDS = 500;

/** The latest job that `path` began, or null. Its `state` is "running", "done" (with an `outcome`) or "failed". */
export async function jobAt(path) {
  const { job } = await get(`${path}/job`);
  return job && { ...job, path };
}

export const isRunning = (job) => job?.state === "running";

export function jobPanel(job, doing, drawOutcome) {
  if (!job) return null;
  if (isRunning(job)) return following(job, doing);
  const failure = job.error && new Refusal(pick(job.error), job.next);
  const close = button(_("Close"), () => send(`${job.path}/job`, { id: job.id }));
  return h(
    "section.batch.job",
    failure ? h(".trouble", { role: "alert" }, troubleOf(failure)) : drawOutcome(job.outcome),
    h(".actions", close),
  );
}

function following(job, doing) {
  const panel = h("section.batch.job", { role: "status" });
  const draw = ({ progress, told }) =>
    fill(
      panel,
      h("header", h("h2.running", doing), progress && h("span.quiet", progress.map(figure).join(" / "))),
      progress && h(".meter", h("span", { style: { width: `${(100 * progress[0]) / Math.max(1, progress[1])}%` } })),
      h("p.quiet", told.length ? pick(told.at(-1)) : _("You can leave this page, and come back.")),
    );
  let latest = job;
  async function look() {
    if (!panel.isConnected) return;
    const now = await jobAt(job.path).catch(() => latest);
    if (!isRunning(now)) await show("pulse");
    else if (JSON.stringify(now) !== JSON.stringify(latest)) draw((latest = now));
    setTimeout(look, LOOK_MILLISECONDS);
  }
  setTimeout(look, LOOK_MILLISECONDS);
  return draw(job);
}
