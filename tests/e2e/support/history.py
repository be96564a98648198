"""One chip's history through macOS, and what the commands and the site say of it.

Every figure is invented."""
import re
from functools import cached_property

import feedparser

from support import showcase
from support.bundles import floor, result, scan
from support.load import QuickKey
from support.pages import ANSWERS, Page
from support.programs import aggregator, report

CHIP = "M4 Pro"
NOTCH, FLAT = (201, 649), (201, 204)
V26, V270, V272, V2721 = "26.6.2/25G83", "27.0.1/26A434", "27.2/26B110", "27.2.1/26B131"
BETA_1, BETA_2, V273 = "27.3/26C5047e", "27.3/26C5058d", "27.3/26C71"


def macs(count):
    return [QuickKey() for _ in range(count)]


def pick(document, *names):
    return tuple(document[name] for name in names)


def rows_of(source, caption):
    """The heading, then each row, of the table with that caption: lists of its cells' markup."""
    table = re.search(f"aria-label='{caption}'.*?</table>", source, re.S)
    return [re.split(r"(?=<t[hd][ >])", row)[1:] for row in table[0].split("<tr>")[1:]]


class History:
    def __init__(self, pile):
        self.pile, self.rulings, self.sites = pile, [], 0

    def run(self, keys, os, times, *makers, floor_us=90, route="client", chip=CHIP, **more):
        """Each key runs the stock pair, unless there are no times, and a scan from each maker.

        Returns the runs' ids."""
        def scans():
            stock = [scan(*times, rounds=6, route=route), floor(floor_us)] if times else []
            return stock + [make() for make in makers]

        return [self.pile.add(result(*scans(), chip=chip, os=os, **more), key) for key in keys]

    def review(self, keys):
        self.rulings += [{"action": "review", "key": key.text} for key in keys]
        showcase.write_log(self.pile, *self.rulings)

    def read(self):
        self.sites += 1
        return Reading(self.pile.path, self.pile.path.parent / f"site-{self.sites}")


class Reading:
    """Each output is made when it is first asked for."""

    def __init__(self, path, out):
        self.path, self.out = path, out

    def text(self, command, *words, **options):
        return aggregator(command, *words, self.path, **options).stdout

    @cached_property
    def table(self):
        return report("table", self.path)

    @property
    def chip(self):
        return next(chip for chip in self.table["chips"] if chip["chip"] == CHIP)

    def release(self, version):
        return next(step for step in self.table["versions"] if step["os_version"] == version)

    @cached_property
    def comparison(self):
        return report("compare", self.path)

    @property
    def cells(self):
        return [pick(cell, "from", "to", "change", "evidence") for cell in self.comparison["cells"]]

    @cached_property
    def wanted(self):
        return [want for want in report("wanted", self.path)["wanted"] if want["chip"] == CHIP]

    @cached_property
    def site(self):
        aggregator("site", self.path, "--out", self.out)
        return self.out

    def page(self, path):
        return Page(self.site / path)

    def tile(self, column):
        """The chip's tile in the matrix that has this column."""
        caption = "Chips by beta" if "beta" in column else "Chips by macOS"
        heading, *rows = rows_of(self.page("macos.html").source, caption)
        row = next(row for row in rows if Page(row[0]).text == CHIP)
        return Page(row[[Page(cell).text for cell in heading].index(column)])

    @property
    def feed(self):
        feed = feedparser.parse((self.site / "changes.atom").read_bytes())
        assert not feed.bozo and feed.version == "atom10"
        return feed

    @property
    def news(self):
        return [entry.title for entry in self.feed.entries]

    def assert_verdict(self, words):
        """Every output says it in these words, or in none where the class says it all."""
        assert self.chip["summary"] == words
        assert f"  {words}  " in self.text("table", "--brief")
        assert f"Verdict: {words}." in " ".join(self.text("explain", CHIP).split())
        front, own = self.page("index.html"), self.page("chips/m4-pro.html")
        if self.chip["remarks"]:
            assert words in " ".join(self.text("table").split())
            assert words in front.text and f"Verdict: {words}." in own.text
        else:
            plain = words.split(";")[0].split()[0]
            assert f"{CHIP} {plain}" in front.text
            assert f"{CHIP} {ANSWERS[plain]} On the notch" in own.text
        self.assert_changes_are_on_the_site()

    def assert_changes_are_on_the_site(self):
        shown = []
        if self.cells:
            _, *rows = rows_of(self.page("chips/m4-pro.html").source, "Changes at each update")
            shown = [(Page(row[0]).text, Page(row[2]).text,
                      Page(row[3]).text.removeprefix("✓ ").split()[0]) for row in rows]
        assert sorted(shown) == sorted((f"{to} from {start}", change.replace("_", " "), evidence)
                                       for start, to, change, evidence in self.cells)
