"""A webhook on loopback."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Inbox(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.messages = []
        self.url = f"json://127.0.0.1:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/refuses":
            self.server.messages.append(body["message"])
        self.send_response(500 if self.path == "/refuses" else 200)
        self.end_headers()

    def log_message(self, *_):
        pass
