"""Running `check`."""
import itertools
import json

from support.programs import FIXTURES, agent, validate

DECODER = FIXTURES / "check" / "decoder.json"

_numbers = itertools.count()


def write(folder, document):
    path = folder / f"document-{next(_numbers)}.json"
    path.write_text(json.dumps(document))
    return path


def check(*words, **options):
    return validate(json.loads(agent("check", "--json", *words, **options).stdout), "check")


def layers_of(report):
    return {layer["name"]: layer for layer in report["layers"]}
