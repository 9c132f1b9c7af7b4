"""From a document's lines to its chapters, extras and volumes, whatever format it came in."""
