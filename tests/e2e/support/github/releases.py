"""Releases, their tags and their assets."""
import itertools
import re
from urllib.parse import quote

from support.github.issues import BOT, account
from support.github.wire import Refused, Reply, check_types, invalid, json_reply, paged, redirect

BODY_MAX = 125000
FIELDS = {"tag_name": str, "target_commitish": str, "name": str, "body": str, "draft": bool,
          "prerelease": bool}


def untagged(release):
    return f"untagged-{release['id']:020x}"


class Releases:
    def __init__(self, github):
        self.github, self.repository = github, github.repository
        self.releases, self.assets, self.contents = {}, {}, {}
        self.marked_latest = None
        self.ids = itertools.count(1001)
        self.routes = [
            ("api", "GET", "/releases", self.list),
            ("api", "POST", "/releases", self.create),
            ("api", "GET", "/releases/latest", self.get_latest),
            ("api", "GET", "/releases/tags/(.+)", self.get_tagged),
            ("api", "GET", r"/releases/(\d+)", self.get),
            ("api", "PATCH", r"/releases/(\d+)", self.patch),
            ("api", "DELETE", r"/releases/(\d+)", self.delete),
            ("api", "GET", r"/releases/(\d+)/assets", self.list_assets),
            ("api", "GET", r"/releases/assets/(\d+)", self.get_asset),
            ("api", "DELETE", r"/releases/assets/(\d+)", self.delete_asset),
            ("uploads", "POST", r"/releases/(\d+)/assets", self.upload),
            ("web", "GET", "/releases/download/(.+)/([^/]+)", self.download),
            ("web", "GET", "/releases/latest/download/([^/]+)", self.download_latest),
            ("storage", "GET", r"/assets/(\d+)", self.get_content)]

    def web_address(self, release, kind):
        tag = untagged(release) if release["draft"] else quote(release["tag_name"])
        return self.github.address("web", f"/releases/{kind}/{tag}")

    def assets_of(self, release):
        return [asset for asset in self.assets.values() if asset["release"] == release["id"]]

    def describe_asset(self, asset):
        folder = self.web_address(self.releases[asset["release"]], "download")
        return {**{key: value for key, value in asset.items() if key != "release"},
                "url": self.github.address("api", f"/releases/assets/{asset['id']}"),
                "browser_download_url": f"{folder}/{quote(asset['name'])}"}

    def describe(self, release):
        path = f"/releases/{release['id']}"
        return {**release, "url": self.github.address("api", path),
                "html_url": self.web_address(release, "tag"),
                "assets_url": self.github.address("api", f"{path}/assets"),
                "upload_url": self.github.address("uploads", path + "/assets{?name,label}"),
                "assets": [self.describe_asset(asset) for asset in self.assets_of(release)]}

    def newest_first(self):
        return sorted(self.releases.values(), reverse=True,
                      key=lambda release: (release["draft"], release["created_at"], release["id"]))

    def all_releases(self):
        return [self.describe(release) for release in self.newest_first()]

    def asset_content(self, asset):
        return self.contents[asset["id"]]

    def published(self):
        return [release for release in self.newest_first() if not release["draft"]]

    def latest(self):
        full = [release for release in self.published() if not release["prerelease"]]
        return first([release for release in full if release["id"] == self.marked_latest] + full)

    def tagged(self, tag):
        return first([release for release in self.published() if release["tag_name"] == tag])

    def reach(self, request, identifier, level):
        request.require("contents", level)
        release = known(self.releases, identifier)
        if release["draft"]:
            request.require("contents", "write")
        return release

    def store(self, before, given):
        check_types(given, make_latest=str, **FIELDS)
        release = before | {key: given[key] for key in FIELDS if key in given}
        tag, target = release["tag_name"], release["target_commitish"]
        if given.get("make_latest", "true") not in ("true", "false", "legacy"):
            raise invalid("Release", "make_latest")
        if len(release["body"] or "") > BODY_MAX:
            raise invalid("Release", "body", "too_long")
        if "\0" in tag or self.repository.git("check-ref-format", f"refs/tags/{tag}") is None:
            raise invalid("Release", "tag_name")
        if not release["draft"]:
            if any(other["tag_name"] == tag and other["id"] != release["id"]
                   for other in self.published()):
                raise invalid("Release", "tag_name", "already_exists")
            release["created_at"] = self.place_tag(tag, target)
            if before["draft"]:
                release["published_at"] = self.github.timestamp()
            if given.get("make_latest", "true" if before["draft"] else "") == "true" \
                    and not release["prerelease"]:
                self.marked_latest = release["id"]
        self.releases[release["id"]] = release
        return self.describe(release)

    def place_tag(self, tag, target):
        """Makes the tag unless it exists, and gives the date of its commit."""
        commit = self.repository.commit(f"refs/tags/{tag}")
        if not commit:
            is_hash = re.fullmatch("[0-9a-f]{40}", target)
            commit = self.repository.commit(
                target if is_hash else "refs/heads/" + target.removeprefix("refs/heads/"))
            if not commit:
                raise invalid("Release", "target_commitish")
            if self.repository.git("update-ref", f"refs/tags/{tag}", commit) is None:
                raise invalid("Release", "tag_name")
        return self.github.timestamp(int(self.repository.git("log", "-1", "--format=%ct", commit)))

    def list(self, request):
        request.require("contents", "read")
        seen = self.newest_first() if request.may("contents", "write") else self.published()
        return paged(request, self.github.link_address("/releases"), seen, self.describe)

    def create(self, request):
        request.require("contents", "write")
        blank = {"id": next(self.ids), "tag_name": "", "name": None, "body": None, "draft": True,
                 "prerelease": False, "target_commitish": self.repository.default_branch(),
                 "author": account(BOT), "created_at": self.github.timestamp(),
                 "published_at": None}
        return json_reply(self.store(blank, {"draft": False} | request.json()), 201)

    def get_latest(self, request):
        request.require("contents", "read")
        return json_reply(self.describe(self.latest()))

    def get_tagged(self, request, tag):
        request.require("contents", "read")
        return json_reply(self.describe(self.tagged(tag)))

    def get(self, request, identifier):
        return json_reply(self.describe(self.reach(request, identifier, "read")))

    def patch(self, request, identifier):
        release, given = self.reach(request, identifier, "write"), request.json()
        if release["draft"] and given.get("draft", True):
            given.setdefault("tag_name", untagged(release))
        return json_reply(self.store(release, given))

    def delete(self, request, identifier):
        release = self.reach(request, identifier, "write")
        for asset in self.assets_of(release):
            del self.assets[asset["id"]]
        del self.releases[release["id"]]
        return Reply(204)

    def list_assets(self, request, identifier):
        return paged(request, self.github.link_address(f"/releases/{identifier}/assets"),
                     self.assets_of(self.reach(request, identifier, "read")), self.describe_asset)

    def get_asset(self, request, identifier):
        asset = known(self.assets, identifier)
        self.reach(request, asset["release"], "read")
        if request.headers.get("Accept") == "application/octet-stream":
            return self.to_content(asset)
        return json_reply(self.describe_asset(asset))

    def delete_asset(self, request, identifier):
        self.reach(request, known(self.assets, identifier)["release"], "write")
        del self.assets[int(identifier)]
        return Reply(204)

    def upload(self, request, identifier):
        release = self.reach(request, identifier, "write")
        name = re.sub(r"[^A-Za-z0-9_+@-]+", ".", request.query.get("name", "")).strip(".")
        if not name:
            raise invalid("ReleaseAsset", "name")
        if "Content-Type" not in request.headers:
            raise invalid("ReleaseAsset", "content_type")
        if not request.body:
            raise invalid("ReleaseAsset", "size")
        if any(asset["name"].lower() == name.lower() for asset in self.assets_of(release)):
            raise invalid("ReleaseAsset", "name", "already_exists")
        asset = {"id": next(self.ids), "release": release["id"], "name": name,
                 "label": request.query.get("label", ""), "state": "uploaded",
                 "content_type": request.headers["Content-Type"], "size": len(request.body),
                 "created_at": self.github.timestamp()}
        self.assets[asset["id"]], self.contents[asset["id"]] = asset, request.body
        return json_reply(self.describe_asset(asset), 201)

    def to_content(self, asset):
        return redirect(self.github.address("storage", f"/assets/{asset['id']}"))

    def download(self, request, tag, name):
        assets = self.assets_of(self.tagged(tag))
        return self.to_content(first([asset for asset in assets if asset["name"] == name]))

    def download_latest(self, request, name):
        return redirect(f"{self.web_address(self.latest(), 'download')}/{quote(name)}")

    def get_content(self, request, identifier):
        return Reply(200, self.asset_content(known(self.assets, identifier)),
                     {"Content-Type": "application/octet-stream"})


def first(items):
    if not items:
        raise Refused(404, "Not Found")
    return items[0]


def known(items, identifier):
    if int(identifier) not in items:
        raise Refused(404, "Not Found")
    return items[int(identifier)]
