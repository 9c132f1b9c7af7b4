// For the inbox: what waits on these pages.

import { _ } from "../say.js";

/** Each is what to say, and the page to go to. While something is being read, the inbox shows that instead. */
export const waitingMaterial = ({ reading, notes_waiting, voice_proposed, lessons, unread }) =>
  [
    notes_waiting && !reading && [_("Your setting notes wait for you to take them in."), "notes"],
    voice_proposed && [_("A voice is proposed from your sample."), "voice"],
    lessons.length > 0 && [_("There is something to decide about your lessons."), "lessons"],
    unread && [_("Chapter {number} is the first that has not been read.", { number: unread }), "extract"],
  ].filter(Boolean);
