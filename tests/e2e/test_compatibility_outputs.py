"""The JSON fields and CSV columns of release 0.1.0 are still there, and schemas only widen."""
import copy
import csv
from collections import defaultdict

import pytest

from support import outputs, released, surface
from support.programs import aggregator, needs_linux
from support.surface import FROZEN, sections

MAKERS = {**outputs.ANYWHERE, **outputs.ON_VIRTUAL_MAC}
SIMULATED_RESULTS = FROZEN / "results-1", "--allow-simulated"


@pytest.mark.parametrize("maker", [
    *outputs.ANYWHERE,
    *(pytest.param(maker, marks=needs_linux) for maker in outputs.ON_VIRTUAL_MAC)])
def test_each_json_field_is_still_printed(maker, tmp_path):
    documents = defaultdict(list)
    for output, document in maker(tmp_path):
        documents[output].append(document)
    for output in MAKERS[maker]:
        assert surface.broken_fields(surface.fields(output), documents[output]) == [], output


def test_each_frozen_output_is_made():
    assert sorted(sum(MAKERS.values(), [])) == sorted(sections("fields.txt"))


@pytest.mark.parametrize("output", sections("fields.txt"))
def test_the_schema_allows_each_field_its_types_and_no_new_null(output):
    assert surface.misdescribed_fields(surface.fields(output), surface.rules_for(output)) == []


@released.needed
def test_each_schema_has_only_widened():
    """So a new field is never `required`: what 0.1.0 wrote has to pass as well."""
    names = {path.name.split(".")[0] for path in released.SOURCE.glob("schemas/*.schema.json")}
    names.remove("virtual-mac-account")  # only the tests read it
    for name in sorted(names):
        old, new = surface.read_schema(name, released.SOURCE), surface.read_schema(name)
        # Where a document may be of several kinds, each kind is judged by itself.
        kinds = [option["$ref"] for option in old.get("oneOf", ()) if "$ref" in option]
        for pointer in kinds or ["#"]:
            assert surface.narrowings(surface.rules(old, pointer),
                                      surface.rules(new, pointer)) == [], (name, pointer)


@pytest.mark.parametrize("name", sections("columns.txt"))
def test_new_csv_columns_come_last(name, tmp_path):
    if name.startswith("flat/"):
        aggregator("export", "--out", tmp_path / "out", *SIMULATED_RESULTS)
        text = (tmp_path / "out" / name).read_text()
    else:
        text = aggregator(*name.split(), "--format", "csv", *SIMULATED_RESULTS).stdout
    (frozen,) = csv.reader(sections("columns.txt")[name])
    header, *rows = csv.reader(text.splitlines())
    assert header[:len(frozen)] == frozen
    assert all(len(row) == len(header) for row in rows)


# The checks themselves

WANTED = {"chip": "M1", "reason": "disputed", "preset": "stock", "from": "26.4",
          "os_version": "27.0", "machines": 1, "detail": "why"}


@pytest.mark.parametrize("items, broken", [
    ([{**WANTED, "new": None, "reason": "new"}, {**WANTED, "from": None}], []),
    ([WANTED, {**WANTED, "chip": None}], [".wanted[].chip is null"]),
    ([{**WANTED, "machines": 1.5}], [".wanted[].machines is number"]),
    ([{**WANTED, "from": None}], [".wanted[].from never has a value"]),
    ([WANTED, {name: WANTED[name] for name in WANTED if name != "from"}],
     [".wanted[].from is missing"])])
def test_a_broken_field_is_noticed(items, broken):
    document = {"schema": "anefleet.wanted/1", "simulated": True, "wanted": items}
    assert surface.broken_fields(surface.fields("wanted"), [document]) == broken


@pytest.mark.parametrize("change, narrower", [
    ({"enum": ["a", "b", "c"]}, False), ({"maxLength": 9}, False), ({"enum": ["a"]}, True),
    ({"type": "integer"}, True), ({"maxLength": 4}, True), ({"pattern": "^a"}, True),
    ({"required": ["new"]}, True), ({"additionalProperties": False}, True)])
def test_a_narrower_schema_is_noticed(change, narrower):
    old = {"items": {"allOf": [{"$ref": "#/$defs/name"}]},
           "$defs": {"name": {"enum": ["a", "b"], "maxLength": 8}}}
    new = copy.deepcopy(old)
    new["$defs"]["name"].update(change)
    if "type" in change:
        del new["$defs"]["name"]["enum"]
    assert bool(surface.narrowings(surface.rules(old), surface.rules(new))) == narrower
