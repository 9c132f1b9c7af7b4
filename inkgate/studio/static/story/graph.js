// One entity and those around it, as of any chapter. A whole book's graph would be a ball of wool.

import { get } from "../api.js";
import { h, svg } from "../dom.js";
import { groundsOf, plainLine, statement } from "../facts.js";
import { _, inBook, languages, ngettext, tagOf, term } from "../say.js";
import { link, linkWith } from "../stage.js";
import { empty, pager } from "../widgets.js";
import { finder, slider, storyPage } from "./frame.js";

const [WIDTH, HEIGHT] = [760, 580];
const MIDDLE = { x: WIDTH / 2, y: HEIGHT / 2 };

export const { load, draw } = storyPage({
  load: ({ params }) => get("story/graph", params),
  // The slider keeps to whoever is in the middle.
  controls: (data, params, set) => [
    finder("name", params, set, _("Put someone in the middle")),
    slider(data, (changes) => set({ name: document.getElementById("finder").value.trim() || data.centre, ...changes })),
  ],
  body(data, params) {
    if (!data.nodes.length)
      return empty(
        data.centre
          ? _("{centre} has yet to come into the story.", { centre: data.centre })
          : _("There is nobody, and nothing, of this kind yet."),
      );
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
          ngettext("{count} tie", "{count} ties", data.total),
          " · ",
          h("a", { href: link("cards", { name: data.centre, at: params.at }) }, _("Card")),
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
  return kind === "ledger" ? term("ledger", "cost") : term("aspect", kind);
}

/** Those tied to the centre stand around it, each with those who are tied only to them a little further out. */
function laidOut(centre, nodes, rows) {
  const tied = (one, other) =>
    rows.some(({ source, target }) => (source === one && target === other) || (source === other && target === one));
  const others = nodes.filter(({ name }) => name !== centre);
  others.sort((one, other) => one.type.localeCompare(other.type) || one.name.localeCompare(other.name));
  const near = others.map(({ name }) => name).filter((name) => tied(centre, name));
  const far = others.map(({ name }) => name).filter((name) => !near.includes(name));
  const behind = near.map((name) => far.filter((each) => near.find((one) => tied(one, each)) === name));
  const turns = behind.reduce((sum, names) => sum + Math.max(1, names.length), 0);
  const at = (turn, out) => {
    const angle = (2 * Math.PI * turn) / turns - 1.9;
    return { x: MIDDLE.x + 310 * out * Math.cos(angle), y: MIDDLE.y + 245 * out * Math.sin(angle) };
  };
  const places = new Map([[centre, MIDDLE]]);
  let turn = 0;
  near.forEach((name, place) => {
    const width = Math.max(1, behind[place].length);
    places.set(name, at(turn + width / 2, behind[place].length ? 0.62 : 0.92));
    behind[place].forEach((each, step) => places.set(each, at(turn + step + (width > 1 ? 0.5 : 0.8), 1.05)));
    turn += width;
  });
  return places;
}

function picture({ centre, nodes, rows }) {
  const places = laidOut(centre, nodes, rows);
  const pairs = new Map();
  for (const row of rows.filter(
    ({ source, target }) => source !== target && places.has(source) && places.has(target),
  )) {
    const pair = JSON.stringify([row.source, row.target].sort());
    if (!pairs.has(pair)) pairs.set(pair, row);
  }
  const placed = nodes.filter(({ name }) => places.has(name));
  const taken = placed.flatMap(({ name }) => boxesOf(name, places.get(name), name === centre));
  const drawn = [...pairs.values()].map((row) => edge(row, centre, places, taken));
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": _("Relationships"), lang: tagOf(languages.book) },
    drawn.map(({ path }) => path),
    drawn.map(({ label }) => label),
    placed.map((each) => node(each, places.get(each.name), each.name === centre)),
  );
}

/** About how much room these words take, at this size. */
function boxOf(text, { x, y }, size) {
  const width = Array.from(text).reduce((sum, letter) => sum + (letter > "\u2e7f" ? 1.05 : 0.6) * size, 6);
  return { x, y, width, height: size + 6 };
}

const overlap = (one, other) =>
  2 * Math.abs(one.x - other.x) < one.width + other.width && 2 * Math.abs(one.y - other.y) < one.height + other.height;
const nameAt = ({ x, y }, central) => ({ x, y: central ? y : y + (y < MIDDLE.y ? -22 : 22) });
const boxesOf = (name, place, central) =>
  central
    ? [{ ...place, width: boxOf(clipped(name, 20), place, 19).width + 20, height: 36 }]
    : [boxOf("•", place, 16), boxOf(clipped(name, 20), nameAt(place), 16)];

/** A label takes the first place along its line that nothing has `taken`. With none, the list beside it must do. */
function edge(row, centre, places, taken) {
  const spoke = [row.source, row.target].includes(centre);
  const [from, to] = (row.target === centre ? [row.target, row.source] : [row.source, row.target]).map((name) =>
    places.get(name),
  );
  const between = (part, axis) => from[axis] + (to[axis] - from[axis]) * part;
  const bend = (axis) => between(0.5, axis) + (spoke ? 0 : (MIDDLE[axis] - between(0.5, axis)) * 0.12);
  const text = clipped(labelOf(row), 18);
  const along = [0.62, 0.5, 0.74, 0.4, 0.84].map((part) => boxOf(text, { x: between(part, "x"), y: between(part, "y") }, 13));
  const free = spoke && along.find((box) => !taken.some((other) => overlap(box, other)));
  if (free) taken.push(free);
  const kinds = `${row.kind} ${spoke ? "" : "far"} ${row.believer ? "hearsay" : ""}`;
  return {
    path: svg(
      "path",
      { class: kinds, d: `M${from.x} ${from.y}Q${bend("x")} ${bend("y")} ${to.x} ${to.y}` },
      svg("title", plainLine(row.statement)),
    ),
    label: free && svg("text.tie-label", { x: free.x, y: free.y }, text),
  };
}

function shapeOf({ name, type }, { x, y }, central) {
  if (type === "character" && !central) return svg("circle", { cx: x, cy: y, r: 7 });
  const [{ width, height }] = central ? boxesOf(name, { x, y }, true) : [{ width: 14, height: 14 }];
  return svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: central ? height / 2 : 2 });
}

const node = ({ name, type }, place, central) =>
  svg(
    "a.node",
    { class: `${type} ${central ? "central" : ""}`, href: linkWith({ name, page: null }) },
    svg("title", `${name} · ${term("type", type)}`),
    shapeOf({ name, type }, place, central),
    svg("text", nameAt(place, central), clipped(name, 20)),
  );
