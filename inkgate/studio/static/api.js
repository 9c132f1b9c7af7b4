// Asking the studio. Addresses are relative, so each carries the token in the page's own.

import { inPageWords } from "./commands.js";
import { _, pick } from "./say.js";

export class Refusal extends Error {
  constructor(message, command, faults = []) {
    super(inPageWords(message));
    this.command = command;
    this.faults = faults;
  }
}

async function respond(address, options) {
  const response = await fetch(`api/${address}`, options).catch(() => null);
  if (response?.ok) return response;
  const answer = await response?.json().catch(() => null);
  if (answer) throw new Refusal(pick(answer.error), answer.next, answer.faults);
  throw new Refusal(
    location.pathname.startsWith("/guest/")
      ? _("The author’s studio cannot be reached just now. Try again later; what you typed is kept.")
      : _("The studio has closed. Start it with “inkgate studio” and open the new link; what you typed is kept."),
  );
}

const request = async (address, options) => (await respond(address, options)).json();

export function query(values) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const get = (path, values = {}) => request(path + query(values));

export const post = (path, body = {}) =>
  request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

const MOST_MEGABYTES = 100;

/** Send files, or a folder's. The answer is an id, for a request's field of the type `Upload`. */
export async function upload(files) {
  // The studio refuses more too, but a browser would not show a refusal that came while it was still sending.
  if (files.reduce((bytes, file) => bytes + file.size, 0) > MOST_MEGABYTES * 2 ** 20)
    throw new Refusal(_("That is over {megabytes} MB. Send it in parts.", { megabytes: MOST_MEGABYTES }));
  const body = new FormData();
  for (const file of files) body.append(encodeURIComponent(file.webkitRelativePath || file.name), file, "file");
  return (await request("uploads", { method: "POST", body })).id;
}

/** Save what a route returns as a `Download`. A refusal is thrown, as by `get`. */
export async function download(path, values = {}) {
  const response = await respond(path + query(values));
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(URL.revokeObjectURL, 60_000, link.href);
}
