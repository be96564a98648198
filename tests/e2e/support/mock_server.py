"""A stand-in for the aggregator on loopback, which misbehaves as a test scripts it."""
import json
import ssl
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.bundles import bundle_id


@dataclass
class Reply:
    status: int
    body: object = b""  # bytes, or a value to send as JSON
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    path: str
    body: bytes
    at: float


DROP = "close the connection without storing anything"
LOSE_REPLY = "store the file, then close the connection"
HANG = "say nothing until the test ends"


class Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(Request(self.command, self.path, body, time.monotonic()))
        if reply is None:
            return
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(content), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = handle_request

    def log_message(self, *_):
        pass


class MockServer(ThreadingHTTPServer):
    """Each request takes the next step of `script`; once that is empty, it is served properly."""

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.stored = [], [], {}
        self.ending = threading.Event()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.ending.set()
        self.shutdown()
        self.server_close()

    def answer(self, request):
        self.requests.append(request)
        step = self.script.pop(0) if self.script else None
        if step is None:
            return self.serve(request)
        if step is LOSE_REPLY:
            self.serve(request)
        if step is HANG:
            self.ending.wait()
        return step if isinstance(step, Reply) else None

    def serve(self, request):
        if request.method == "GET":
            content = self.stored.get(request.path.rpartition("/")[2])
            return Reply(200, content) if content else Reply(404, {"error": "not_found"})
        name = bundle_id(request.body)
        status = 200 if name in self.stored else 201
        self.stored[name] = request.body
        return Reply(status, {"id": name, "url": f"{self.url}/runs/{name}"})
