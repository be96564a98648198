"""Running `check`."""
import itertools
import json

from support.programs import FIXTURES, ROOT, agent, report, validate

DECODER = FIXTURES / "check" / "decoder.json"

_numbers = itertools.count()


def write(folder, document):
    path = folder / f"document-{next(_numbers)}.json"
    path.write_text(json.dumps(document))
    return path


def published_table(folder):
    """The options for a table that stays as it is, while the built-in one follows the fleet."""
    return "--table", write(folder, report("table", ROOT / "results" / "published.json"))


def check(*words, **options):
    return validate(json.loads(agent("check", "--json", *words, **options).stdout), "check")


def layers_of(checked):
    return {layer["name"]: layer for layer in checked["layers"]}
