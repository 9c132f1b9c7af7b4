// Which page is showing, and keeping it up to date without pulling it from under the author.
//
// A page is a module with load(route) and draw(data, route). One on which the author decides also has
// holds(shown, latest): while that is true, it goes on showing what they have read, and says that there is more.

import { query } from "./api.js";
import { watchClamps } from "./clamps.js";
import { fill, h } from "./dom.js";
import { focusPage, placeNow, returnTo, TOP } from "./place.js";
import { _ } from "./say.js";
import { pageNamed, placeFor, sections } from "./sections.js";

const main = document.querySelector("main");
const banner = document.getElementById("banner");
let shown = null;
let arriving = false;
let turn = 0;
let map = { pageNamed, first: () => Object.keys(sections()[0].pages)[0] };

/** A guest has pages of their own, in place of the author's. */
export function showOnly(pages) {
  map = { pageNamed: (name) => Object.hasOwn(pages, name) && pages[name], first: () => Object.keys(pages)[0] };
}

export function route() {
  const [path, values] = location.hash.replace(/^#\/?/, "").split("?");
  const [name, ...parts] = path.split("/").map((part) => part.replace(/[^\w-]/g, ""));
  const params = Object.fromEntries(new URLSearchParams(values));
  return { name: map.pageNamed(name) ? name : map.first(), parts, params };
}

export const link = (path, params = {}) => `#/${path}${query(params)}`;
export const sameSight = (one, other) => JSON.stringify(one.snapshot) === JSON.stringify(other.snapshot);

export function linkWith(changes) {
  const { name, parts, params } = route();
  return link([name, ...parts].join("/"), { ...params, ...changes });
}

export function go(to) {
  if (location.hash === to) return show("asked");
  notePlace();
  arriving = true;
  shown = null;
  location.hash = to;
}

/**
 * Why: the author "moved" to it, "asked" for the latest or wants the same "again"; or the book has had a "pulse".
 * False if it must wait.
 */
export async function show(why) {
  if (why === "pulse" && document.querySelector("[aria-busy]")) return false;
  arriving ||= why === "moved";
  const mine = ++turn;
  const at = route();
  const subject = `${at.name}/${at.parts[0] ?? ""}`;
  if (why !== "pulse") main.setAttribute("aria-busy", "true");
  main.classList.toggle("left", main.dataset.subject !== subject);
  let page, data, failure;
  try {
    page = await import(`./${map.pageNamed(at.name).module}.js`);
    data = await page.load(at);
  } catch (error) {
    failure = error;
  }
  if (mine !== turn || (why === "pulse" && document.querySelector("[aria-busy]"))) return false;
  main.removeAttribute("aria-busy");
  main.classList.remove("left");
  const stays = shown?.subject === subject;
  if (failure && stays && why === "pulse") {
    announce(failure.message);
    return true;
  }
  const behind = !failure && stays && why !== "asked" && page.holds?.(shown.data, data);
  announce(
    behind && _("This has changed since you opened it. What you typed is kept."),
    behind && h("button", { onclick: () => show("asked") }, _("Show it as it is now")),
  );
  if (why === "pulse" && stays) {
    if (behind || JSON.stringify(data) === JSON.stringify(shown.data)) return true;
    if (isBusy()) return false;
  }
  shown = failure ? null : { page, subject, data: behind ? shown.data : data };
  Object.assign(main.dataset, { page: at.name, subject });
  if (failure) fill(main, h("section.empty", h("p", { role: "alert" }, failure.message), wayOut(failure)));
  else if (arriving && (history.state || !(stays && at.name === "inbox"))) arrive();
  else redraw();
  if (arriving) focusPage();
  arriving = false;
  return true;
}

/** The way on from a refusal: a link to the page that does its next command. */
export function commandOf({ command }) {
  if (!command) return null;
  const place = placeFor(command);
  if (!place) return h("p.quiet", _("In a terminal:"), " ", h("code", command));
  const href = link(place.path);
  return location.hash !== href && h("p.quiet", h("a", { href }, _("Go to: {page}", { page: place.name })));
}

/** What a refusal says, and the way on from it. */
export const troubleOf = (refusal) => [h("p", refusal.message), commandOf(refusal)];

function wayOut(failure) {
  const first = map.first();
  return commandOf(failure) || (route().name !== first && h("a.button", { href: link(first) }, _("Back to the start")));
}

export function announce(message, ...more) {
  if (banner.firstChild?.textContent !== message) fill(banner, message && [h("span", message), more]);
}

function isBusy() {
  const typing = main.contains(document.activeElement) && document.activeElement.matches("input, textarea, select");
  return typing || !getSelection().isCollapsed;
}

/** Back, Forward and a reload come to where the reader was. */
function arrive() {
  draw(history.state ?? TOP);
  if (history.state) return;
  main.querySelector(".sought")?.scrollIntoView({ block: "center" });
  main.querySelector("[autofocus]")?.focus();
}

function notePlace() {
  if (shown && !arriving) history.replaceState(placeNow(), "");
}

history.scrollRestoration = "manual";
for (const event of ["scrollend", "click", "beforeunload"]) addEventListener(event, notePlace, { capture: true });

/** Draw the same data again, with the focus, the scroll and what was unfolded as they were. */
export function redraw() {
  if (shown) draw(placeNow());
}

function draw(place) {
  fill(main, shown.page.draw(shown.data, route()));
  watchClamps(main);
  returnTo(place);
}
