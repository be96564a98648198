"""GitHub Pages: its settings, deploying, and serving the site."""
import mimetypes
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlencode

from support.github.wire import Refused, Reply, json_reply, redirect

TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".html": "text/html; charset=utf-8", ".js": "application/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8", ".json": "application/json; charset=utf-8",
    ".txt": "text/plain; charset=utf-8", ".atom": "application/atom+xml", ".xml": "application/xml"}
NOT_FOUND = Reply(404, b"<h1>404</h1>\n", {"Content-Type": TYPES[".html"]})


class Pages:
    def __init__(self, github):
        self.github = github
        self.build_type = self.cname = None
        self.files = {}
        self.routes = [("api", "GET", "/pages", self.get)]

    def turn_pages_on(self, build_type="workflow", cname=None):
        self.build_type, self.cname = build_type, cname

    def deploy(self, folder, ref):
        if self.build_type != "workflow":
            raise Refused(404, "Pages is not set to deploy from GitHub Actions")
        if ref.removeprefix("refs/heads/") != self.github.repository.default_branch():
            raise Refused(403, f"{ref} is not allowed to deploy to github-pages")
        if not Path(folder).is_dir():
            raise Refused(400, f"{folder} is not a folder")
        paths = list(Path(folder).rglob("*"))
        if links := [path for path in paths if path.is_symlink()]:
            raise Refused(400, f"{links[0]} is a symbolic link")
        self.files = {path.relative_to(folder).as_posix(): path.read_bytes()
                      for path in paths if path.is_file()}

    def get(self, request):
        request.require("pages", "read")
        if not self.build_type:
            raise Refused(404, "Not Found")
        return json_reply({
            "url": self.github.address("api", "/pages"), "build_type": self.build_type,
            "html_url": f"https://{self.cname}/" if self.cname else self.github.pages_url,
            "cname": self.cname, "status": None, "public": True, "https_enforced": True,
            "source": {"branch": self.github.repository.default_branch(), "path": "/"}})

    def file(self, name, status=200):
        kind = TYPES.get(PurePosixPath(name).suffix, "application/octet-stream")
        return Reply(status, self.files[name], {
            "Content-Type": kind, "Cache-Control": "max-age=600",
            "Access-Control-Allow-Origin": "*"})

    def serve(self, request):
        if request.method not in ("GET", "HEAD"):
            return Reply(405)
        prefix = f"/{self.github.name}/"
        if not (request.path + "/").startswith(prefix):
            return NOT_FOUND
        name = request.path[len(prefix):]
        for candidate in ([name + "index.html"] if request.path.endswith("/") else
                          [name, name + ".html"]):
            if candidate in self.files:
                return self.file(candidate)
        if not request.path.endswith("/") and f"{name}/index.html".lstrip("/") in self.files:
            query = f"?{urlencode(request.query)}" if request.query else ""
            return redirect(f"{self.github.urls['pages']}{quote(request.path)}/{query}", 301)
        return self.file("404.html", 404) if "404.html" in self.files else NOT_FOUND
