"""Requests, replies and the loopback servers that carry them."""
import json
import selectors
import socket
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode

PAGE_DEFAULT, PAGE_MAX = 30, 100


@dataclass
class Request:
    host: str
    method: str
    path: str
    query: dict
    headers: Message = field(repr=False)
    body: bytes = field(repr=False)
    permissions: dict = field(default_factory=dict, repr=False)
    status: int = 0

    def json(self):
        try:
            document = json.loads(self.body)
        except ValueError:
            raise Refused(400, "Problems parsing JSON") from None
        if not isinstance(document, dict):
            raise Refused(422, "Invalid request: the body is not an object")
        return document

    def may(self, scope, level):
        return self.permissions.get(scope) in (level, "write")

    def require(self, scope, level):
        if not self.may(scope, level):
            raise Refused(403, "Resource not accessible by integration")


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)


class Refused(Exception):
    """GitHub would not do that."""

    def __init__(self, status, message, **details):
        super().__init__(message)
        self.reply = json_reply({"message": message, **details, "status": str(status)}, status)


def invalid(resource, name, code="invalid"):
    return Refused(422, "Validation Failed",
                   errors=[{"resource": resource, "field": name, "code": code}])


def check_types(document, **types):
    for name, kind in types.items():
        if name in document and not isinstance(document[name], kind):
            raise Refused(422, f"Invalid request: '{name}' has the wrong type")


def json_reply(document, status=200, headers=()):
    return Reply(status, json.dumps(document, ensure_ascii=False).encode(errors="replace"),
                 {"Content-Type": "application/json; charset=utf-8", **dict(headers)})


def redirect(address, status=302):
    return Reply(status, headers={"Location": address})


def paged(request, address, items, describe):
    """One page of a list. Its links start with `address`."""
    def number(name, default):
        text = request.query.get(name, "")
        return int(text) if text.isdecimal() and int(text) > 0 else default

    size, page = min(number("per_page", PAGE_DEFAULT), PAGE_MAX), number("page", 1)
    others = {"prev": page - 1} if page > 1 else {}
    if page * size < len(items):
        others["next"] = page + 1
    links = ", ".join(f'<{address}?{urlencode(request.query | {"page": other})}>; rel="{relation}"'
                      for relation, other in others.items())
    return json_reply([describe(item) for item in items[(page - 1) * size:page * size]],
                      headers={"Link": links} if links else {})


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 30

    def serve(self):
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(Request(self.server.host, self.command, unquote(path),
                                           dict(parse_qsl(query)), self.headers, body))
        self.send_response(reply.status)
        length = {} if reply.status == 204 else {"Content-Length": len(reply.body)}
        for name, value in {**reply.headers, **length, "Connection": "close"}.items():
            self.send_header(name, value)
        try:
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(reply.body)
        except ConnectionError:
            pass

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *arguments):
        pass


class Servers:
    """A port for each host. One thread accepts on all, and stops at once when it is told to."""

    def __init__(self, hosts, answer):
        self.selector = selectors.DefaultSelector()
        self.urls = {}
        for host in hosts:
            server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
            server.socket.listen(socket.SOMAXCONN)
            server.host, server.answer, server.timeout = host, answer, 0
            self.selector.register(server, selectors.EVENT_READ, server)
            self.urls[host] = f"http://127.0.0.1:{server.server_port}"
        self.stopper, stopped = socket.socketpair()
        self.selector.register(stopped, selectors.EVENT_READ)
        self.thread = threading.Thread(target=self.accept, daemon=True)
        self.thread.start()

    def accept(self):
        while True:
            for key, _ in self.selector.select():
                if key.data is None:
                    return
                key.data.handle_request()

    def stop(self):
        self.stopper.close()
        self.thread.join()
        for key in self.selector.get_map().values():
            (key.data.socket if key.data else key.fileobj).close()
        self.selector.close()
