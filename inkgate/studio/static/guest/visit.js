// Who the guest is, and how what they say is sent.

import { send } from "../widgets.js";

/** The book's `title` and `language`, and the guest's `name` and `role`, once the page has started. */
export const visit = {};

/** As feedback.js takes it. */
export const talkOn = ({ chapter, identity }) => ({
  identity,
  role: visit.role,
  act: (verb, body) => send(`read/${chapter}/${verb}`, body),
});
