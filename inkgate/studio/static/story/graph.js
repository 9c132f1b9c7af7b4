// One entity and those around it, as of any chapter. A whole book's graph would be a ball of wool.

import { get } from "../api.js";
import { h, svg } from "../dom.js";
import { groundsOf, statement } from "../facts.js";
import { inBook, languages, t, tagOf } from "../say.js";
import { link, linkWith } from "../stage.js";
import { empty, pager } from "../widgets.js";
import { finder, slider, storyPage } from "./frame.js";

const [WIDTH, HEIGHT] = [760, 580];
const MIDDLE = { x: WIDTH / 2, y: HEIGHT / 2 };

export const { load, draw } = storyPage({
  load: ({ params }) => get("story/graph", params),
  // The slider keeps to whoever is in the middle.
  controls: (data, params, set) => [
    finder("name", params, set, t("graph.find")),
    slider(data, (changes) => set({ name: document.getElementById("finder").value.trim() || data.centre, ...changes })),
  ],
  body(data, params) {
    if (!data.nodes.length) return empty(data.centre ? t("graph.notYet", data.centre) : t("cards.none"));
    const tie = (row) =>
      h("details.tie", { id: `tie-${row.id ?? row.ref}` }, h("summary", statement(row)), groundsOf(row));
    return h(
      ".graph",
      picture(data),
      h(
        "aside",
        inBook("h2", data.centre),
        h(
          "p.quiet",
          t("graph.count", data.total),
          " · ",
          h("a", { href: link("cards", { name: data.centre, at: params.at }) }, t("graph.card")),
        ),
        data.rows.filter((row) => [row.source, row.target].includes(data.centre)).map(tie),
        pager(data),
      ),
    );
  },
});

/** To so many half-width letters. */
function clipped(text, room) {
  const letters = Array.from(text);
  const fits = letters.findIndex((letter) => (room -= letter > "\u2e7f" ? 2 : 1) < 0);
  return fits < 0
    ? text
    : `${letters
        .slice(0, fits - 1)
        .join("")
        .trimEnd()}…`;
}

function labelOf({ kind, value }) {
  if (kind === "kin" || kind === "relation") return value;
  return kind === "ledger" ? t("ledger.cost") : t(`aspect.${kind}`);
}

function picture({ centre, nodes, rows }) {
  const around = nodes.filter(({ name }) => name !== centre);
  around.sort((one, other) => one.type.localeCompare(other.type) || one.name.localeCompare(other.name));
  const places = new Map([[centre, MIDDLE]]);
  around.forEach(({ name }, place) => {
    const angle = (2 * Math.PI * (place + 0.5)) / around.length - (around.length % 4 === 2 ? 1.2 : Math.PI / 2);
    places.set(name, { x: MIDDLE.x + 295 * Math.cos(angle), y: MIDDLE.y + 240 * Math.sin(angle) });
  });
  const pairs = new Map();
  for (const row of rows.filter(
    ({ source, target }) => source !== target && places.has(source) && places.has(target),
  )) {
    const pair = JSON.stringify([row.source, row.target].sort());
    if (!pairs.has(pair)) pairs.set(pair, row);
  }
  const drawn = [...pairs.values()].map((row) => edge(row, centre, places));
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": t("story.graph"), lang: tagOf(languages.book) },
    drawn.map(({ path }) => path),
    drawn.map(({ label }) => label),
    nodes.map((each) => node(each, places.get(each.name), each.name === centre)),
  );
}

function edge(row, centre, places) {
  const spoke = [row.source, row.target].includes(centre);
  const [from, to] = (row.target === centre ? [row.target, row.source] : [row.source, row.target]).map((name) =>
    places.get(name),
  );
  const between = (share, axis) => from[axis] + (to[axis] - from[axis]) * share;
  const bend = (axis) => between(0.5, axis) + (spoke ? 0 : (MIDDLE[axis] - between(0.5, axis)) * 0.25);
  const kinds = `${row.kind} ${spoke ? "" : "far"} ${row.believer ? "hearsay" : ""}`;
  return {
    path: svg(
      "path",
      { class: kinds, d: `M${from.x} ${from.y}Q${bend("x")} ${bend("y")} ${to.x} ${to.y}` },
      svg("title", row.statement),
    ),
    label:
      spoke && svg("text.tie-label", { x: between(0.6, "x"), y: between(0.6, "y") + 4 }, clipped(labelOf(row), 18)),
  };
}

function node({ name, type }, { x, y }, central) {
  const size = central ? 13 : 7;
  const shape =
    type === "character"
      ? svg("circle", { cx: x, cy: y, r: size })
      : svg("rect", { x: x - size, y: y - size, width: 2 * size, height: 2 * size, rx: 2 });
  return svg(
    "a.node",
    { class: `${type} ${central ? "central" : ""}`, href: linkWith({ name, page: null }) },
    svg("title", `${name} · ${t(`type.${type}`)}`),
    shape,
    svg("text", { x, y: y < MIDDLE.y ? y - size - 9 : y + size + 21 }, clipped(name, 20)),
  );
}
