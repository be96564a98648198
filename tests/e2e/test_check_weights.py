"""The weights that `check` finds in Core ML models, real and generated."""
import csv
from math import prod

import pytest

from support.checking import check
from support.mil import graphs
from support.mil.program import IOS16, IOS18
from support.mil.storages import CASES
from support.programs import OUTSIDE_DATA, needs_outside_data

MODELS = OUTSIDE_DATA / "models"
FIELDS = ["operation", "producer", "dims", "cout", "cin", "kernel", "groups", "bits",
          "stored_type", "stored_bytes", "count"]
IN_BOTH_FORMS = ["silero_unified_int8", "silero_unified_palette_4bit"]


def layers_in(path):
    checked = check(path, status=None)
    layers = {(layer["function"], layer["name"]): {key: layer[key] for key in FIELDS}
              for layer in checked["layers"]}
    assert checked["complete"] and len(layers) == len(checked["layers"])
    return layers


def expected_rows(model):
    with (MODELS / "expected-coreml.tsv").open() as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["model"] == model]


@needs_outside_data
@pytest.mark.parametrize("model", [
    "add_model.mlmodelc", "clip_text.mlpackage", "grammar/blockwise.mlmodelc",
    "grammar/multifunction.mlmodelc", "grammar/stateful.mlmodelc", "silero_fp16.mlmodelc",
    *(name + form for name in IN_BOTH_FORMS for form in (".mlmodelc", ".mlpackage"))])
def test_a_real_model_has_the_expected_weights_and_no_others(model):
    found = {key: (layer["operation"], layer["producer"], "x".join(map(str, layer["dims"])),
                   layer["stored_type"], layer["stored_bytes"])
             for key, layer in layers_in(MODELS / "coreml" / model).items()}
    assert found == {(row["function"], row["weight"]): (
        row["op"], row["producer"], row["shape"], row["payload_type"], int(row["payload_bytes"]))
        for row in expected_rows(f"coreml/{model}")}


@needs_outside_data
@pytest.mark.parametrize("name", IN_BOTH_FORMS)
def test_the_forms_of_a_real_model_agree(name):
    first, *others = (layers_in(MODELS / "coreml" / (name + form)) for form in [
        ".mlmodelc", ".mlmodelc/model.mil", ".mlpackage",
        ".mlpackage/Data/com.apple.CoreML/model.mlmodel"])
    assert first and others == [first] * 3


@needs_outside_data
def test_the_sizes_of_real_layers_multiply_to_their_bytes():
    for name in ["clip_text", *IN_BOTH_FORMS]:
        for layer in layers_in(MODELS / "coreml" / f"{name}.mlpackage").values():
            weights = layer["cout"] * layer["cin"] * layer["kernel"]
            assert weights == prod(layer["dims"]) == layer["stored_bytes"] * 8 / layer["bits"]


def require_known_layers(made, tmp_path):
    expected = {key: {field: layer[field] for field in FIELDS}
                for key, layer in made.layers().items()}
    for layer in expected.values():
        # A mask's last byte may count in full.
        slack = 7 / prod(layer["dims"]) if layer["bits"] % 1 else 0
        layer["bits"] = pytest.approx(layer["bits"], abs=slack + 0.001)
    for form in ("mlmodelc", "mlpackage"):
        assert layers_in(made.save(tmp_path / f"model.{form}")) == expected, form


@pytest.mark.parametrize("storage, dialect", CASES, ids=str)
def test_each_storage_is_read_under_each_operation(tmp_path, storage, dialect):
    require_known_layers(graphs.of_every_operation(storage, dialect), tmp_path)


@pytest.mark.parametrize("arrangement, storage, dialect", [
    (arrangement, *case) for arrangement in graphs.ARRANGEMENTS if arrangement != "used_both_ways"
    for case in [("packed-lut4", IOS16), ("lut-tiles-by-name", IOS18)]
    if arrangement != "stateful" or IOS18 in case], ids=str)
def test_a_weight_is_listed_once_in_each_function_that_multiplies_by_it(
        tmp_path, arrangement, storage, dialect):
    require_known_layers(graphs.ARRANGEMENTS[arrangement](storage, dialect), tmp_path)
