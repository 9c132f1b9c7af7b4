// Starting a guest's page, and looking now and then for what others have said.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { keepFor } from "../kept.js";
import { applyPreferences, preferenceTools } from "../preferences.js";
import { inBook, languages } from "../say.js";
import { announce, link, show, showOnly } from "../stage.js";
import { visit } from "./visit.js";

const PULSE_MILLISECONDS = 15_000;

function drawMasthead() {
  applyPreferences();
  document.title = visit.title;
  fill(
    document.getElementById("masthead"),
    h("a.title", { href: link("contents") }, h("img", { src: "seal.svg", alt: "" }), inBook("span", visit.title)),
    h(".tools", preferenceTools(drawMasthead)),
  );
}

async function look() {
  if (visit.key) return document.hidden || show("pulse");
  try {
    Object.assign(visit, await get("visit"));
  } catch (error) {
    return announce(error.message);
  }
  keepFor(visit.key);
  languages.book = visit.language;
  drawMasthead();
  await show("moved");
}

showOnly({ contents: { module: "guest/contents" }, read: { module: "guest/chapter" } });
languages.page = navigator.language.startsWith("zh") ? "zh" : "en";
addEventListener("hashchange", () => {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  show("moved");
});
setInterval(look, PULSE_MILLISECONDS);
look();
