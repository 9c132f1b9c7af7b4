// A prologue, an epilogue or another extra, to be read.

import { get } from "../api.js";
import { h } from "../dom.js";
import { marked } from "../review/marks.js";
import { inBook } from "../say.js";
import { heading } from "../widgets.js";

export const load = ({ parts: [name] }) => get(`extras/${name}`);

export function draw({ title, paragraphs }, { params }) {
  const paragraph = ({ paragraph: number, text }) =>
    h(".hit", { class: number === Number(params.p) && "sought" }, inBook("p.prose", marked(text)));
  return h(".column.extra", heading(null, inBook("h1", title)), paragraphs.map(paragraph));
}
