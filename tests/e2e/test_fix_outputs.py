"""The models that `fix` writes, read and computed by code that shares nothing with it."""
import json
import shutil

import pytest

from support.mil import comparison, graphs
from support.mil.evaluator import Model
from support.mil.large import feed_forward
from support.mil.program import IOS16, IOS18
from support.mil.storages import CASES
from support.programs import OUTSIDE_DATA, agent, needs_outside_data

PARTS = [2, 3, 4, 5]
SAMPLE = [("fp16", IOS16), ("packed-lut6", IOS16), ("lut-tiles-by-name", IOS18),
          ("blockwise-int4", IOS18)]


def fix(folder, parts):
    """The model, its copy, the report, and the splits that the copy really has."""
    out = folder.with_name(f"{folder.stem} in {parts}.mlmodelc")
    report = json.loads(agent("fix", folder, "--out", out, "--parts", parts, "--json").stdout)
    before, after = Model(folder), Model(out)
    found = comparison.splits(before, after)
    assert all(len(split.rows) == parts for split in found.values())
    assert {(entry["function"], entry["name"], *entry["parts"]) for entry in report["split"]} == {
        (function, split.weight, *split.rows) for (function, _), split in found.items()}
    assert all(entry["reason"] for entry in report["left"])
    return before, after, report, found


def described(layers):
    return {tuple(layer[key] for key in ("function", "name", "operation", "cout", "cin"))
            for layer in layers}


def fix_built(made, tmp_path, parts):
    """Requires exactly the layers that allow that many parts to be split, and the rest named."""
    before, after, report, found = fix(made.save(tmp_path / "model.mlmodelc"), parts)
    able = {(use.layer["function"], use.result): use for use in made.uses
            if use.most_parts >= parts}
    assert set(found) == set(able), report["left"]
    for key, use in able.items():
        assert not any(rows % use.grain for rows in found[key].rows)
    assert described(report["split"]) == described(use.layer for use in able.values())
    assert described(report["left"]) == described(
        use.layer for use in made.uses if use.most_parts < parts)
    return before, after, found


@pytest.mark.parametrize("storage, dialect", CASES, ids=str)
@pytest.mark.parametrize("operation", graphs.LAYERS)
def test_each_operation_on_each_storage_computes_the_same(tmp_path, operation, storage, dialect):
    turn = CASES.index((storage, dialect)) + list(graphs.LAYERS).index(operation)
    made = graphs.of_storage(operation, storage, dialect)
    before, after, found = fix_built(made, tmp_path, PARTS[turn % len(PARTS)])
    assert len(found) == (0 if "sparse" in storage else len(made.uses))
    comparison.require_same_outputs(before, after)


@pytest.mark.parametrize("storage, parts", [
    ("lut-uint3", 16), ("lut-row-groups", 16), ("lut-row-vectors", 16), ("lut-grouped-vectors", 7),
    ("blockwise-of-lut", 6), ("lut-with-scaled-tables", 7)])
def test_a_layer_with_too_few_blocks_is_left(tmp_path, storage, parts):
    made = graphs.of_storage("matmul", storage, IOS18)
    before, after, found = fix_built(made, tmp_path, parts)
    assert found and (len(found) == len(made.uses)) == (storage == "lut-uint3")
    comparison.require_same_outputs(before, after)


@pytest.mark.parametrize("arrangement, storage, dialect", [
    (arrangement, storage, dialect) for arrangement in graphs.ARRANGEMENTS
    for storage, dialect in SAMPLE if arrangement != "stateful" or dialect == IOS18], ids=str)
def test_layers_among_other_statements_compute_the_same(tmp_path, arrangement, storage, dialect):
    made = graphs.ARRANGEMENTS[arrangement](storage, dialect)
    before, after, found = fix_built(made, tmp_path, 3)
    assert found
    comparison.require_same_outputs(before, after)


@pytest.mark.parametrize("arrangement", ["shared_by_functions", "used_twice"])
def test_what_was_stored_once_is_still_stored_once(tmp_path, arrangement):
    before, after, _ = fix_built(graphs.ARRANGEMENTS[arrangement]("fp16", IOS18), tmp_path, 4)
    assert after.stored_bytes() == before.stored_bytes()


@pytest.mark.parametrize("storage, dialect", SAMPLE, ids=str)
def test_other_kinds_of_layer_are_named_and_unchanged(tmp_path, storage, dialect):
    made = graphs.of_every_operation(storage, dialect)
    _, _, found = fix_built(made, tmp_path, 2)
    assert {use.layer["operation"] for use in made.uses if ("main", use.result) not in found} == {
        "conv", "conv_transpose", "matmul", "rnn", "gru", "lstm"}


@pytest.mark.parametrize("storage, dialect", SAMPLE, ids=str)
def test_a_split_model_can_be_split_again(tmp_path, storage, dialect):
    before, once, _ = fix_built(graphs.tied_embedding(storage, dialect), tmp_path, 2)
    _, twice, _, found = fix(once.folder, 2)
    assert len(found) == 2
    comparison.require_same_outputs(before, twice)


@pytest.mark.parametrize("bits", [16, 8, 4])
def test_a_stack_of_feed_forward_layers_computes_the_same(tmp_path, bits):
    folder = feed_forward(tmp_path / "stack.mlmodelc", 2, hidden=16, width=40, bits=bits,
                          functions={"infer": 1, "prefill": 3})
    before, after, _, found = fix(folder, 3)
    assert len(found) == 12
    comparison.require_same_outputs(before, after)


@needs_outside_data
@pytest.mark.parametrize("name, parts", [("silero_unified_int8", 3),
                                         ("silero_unified_palette_4bit", 5)])
def test_the_parts_of_a_real_model_reassemble(tmp_path, name, parts):
    folder = shutil.copytree(OUTSIDE_DATA / "models" / "coreml" / f"{name}.mlmodelc",
                             tmp_path / "real.mlmodelc", copy_function=shutil.copyfile)
    _, _, report, found = fix(folder, parts)
    assert [sum(split.rows) for split in found.values()] == [258, 128, 64, 64, 128]
    assert sorted((entry["operation"], entry["cout"]) for entry in report["left"]) == [
        ("conv", 1), ("lstm", 512), ("lstm", 512)]
