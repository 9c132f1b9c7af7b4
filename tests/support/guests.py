"""A guest of the studio, over plain HTTP."""

from urllib.parse import quote, urlsplit

from inkgate.operations import invitations
from tests.support.studio import Client
from workers.home import Home


class GuestClient(Client):
    def __init__(self, studio, url):
        super().__init__(studio)
        self.url, self.prefix = url, urlsplit(url).path

    def api(self, path):
        return f"{self.prefix}api/{quote(path)}"

    def chapters(self):
        return [row["chapter"] for row in self.get("read")["rows"]]


def invited(studio, book, name, role="reader", **shared):
    return GuestClient(studio, invitations.invite(Home.current(), book, name, role, **shared).url)


def expire(home, name):
    file = home.config.parent / "guests/invitations.json"
    before, named, after = file.read_text(encoding="utf-8").partition(f'"name": "{name}"')
    file.write_text(before + named + after.replace('"expires_at": "2', '"expires_at": "1', 1), encoding="utf-8")
