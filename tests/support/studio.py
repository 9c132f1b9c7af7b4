"""The studio over plain HTTP, with nothing tidied on the way."""

import json
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import quote, urlencode


class Client:
    def __init__(self, studio):
        self.studio = studio

    def raw(self, path, method="GET", body=None, headers=None):
        with closing(HTTPConnection("127.0.0.1", self.studio.port, timeout=60)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def api(self, path):
        return f"/{self.studio.token}/api/{quote(path)}"

    def get(self, path, code=200, **values):
        return self._answer(self.raw(f"{self.api(path)}?{urlencode(values)}"), code)

    def post(self, path, code=200, **body):
        return self._answer(
            self.raw(self.api(path), "POST", json.dumps(body), {"Content-Type": "application/json"}), code
        )

    def refusal(self, path, **body):
        return self.post(path, 409, **body)["error"][0]

    def _answer(self, response, code):
        assert response.status == code, response.text
        return json.loads(response.text)
