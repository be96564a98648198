"""A page of the site, parsed."""
from html.parser import HTMLParser

# A table's word for a class, and the words beside a page's title.
ANSWERS = {"notch": "affected", "milder": "mildly affected", "flat": "not affected",
           "no verdict": "could not tell", "split": "results differ"}


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source = source if isinstance(source, str) else source.read_text()
        self.tags, self.words = [], []
        self.feed(self.source)
        self.text = " ".join(" ".join(self.words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.words.append(data)

    def values(self, *names):
        return [found[name] for _, found in self.tags for name in names if name in found]

    def count(self, name):
        return sum(tag == name for tag, _ in self.tags)
