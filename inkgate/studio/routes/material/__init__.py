"""The author's own material, and what is done to the book as a whole."""

from inkgate.studio.routes.material import audit, bookwide, lessons, outline, own_chapter, setting_notes, study, voice
from inkgate.studio.routing import Routes

routes = Routes()
for part in (audit, bookwide, lessons, outline, own_chapter, setting_notes, study, voice):
    routes.all += part.routes.all
