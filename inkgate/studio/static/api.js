// Asking the studio. Addresses are relative, so each carries the token in the page's own.

import { _, pick } from "./say.js";

class Refusal extends Error {
  constructor(message, command) {
    super(message);
    this.command = command;
  }
}

async function request(address, options) {
  let response, answer;
  try {
    response = await fetch(`api/${address}`, options);
    answer = response.status === 403 ? null : await response.json();
  } catch {
    throw new Refusal(
      _("The studio has closed. Start it with “inkgate studio” and open the new link; what you typed is kept."),
    );
  }
  if (!answer)
    throw new Refusal(
      _("The studio has closed. Start it with “inkgate studio” and open the new link; what you typed is kept."),
    );
  if (!response.ok) throw new Refusal(pick(answer.error), answer.next);
  return answer;
}

export function query(values) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const get = (path, values = {}) => request(path + query(values));

export const post = (path, body = {}) =>
  request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
