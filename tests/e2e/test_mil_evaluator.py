"""The tests' own reader and evaluator of MIL: known answers, and proof that they can fail."""
import struct

import pytest

from support.measuring import BRIEF
from support.mil import comparison, constexprs, graphs, operations
from support.mil.builder import Builder, Constant
from support.mil.elements import pack, unpack
from support.mil.errors import Invalid
from support.mil.evaluator import Model
from support.mil.large import feed_forward
from support.mil.parser import parse
from support.mil.printer import text_of
from support.mil.program import IOS16, IOS18
from support.mil.tensors import Tensor, literal
from support.programs import OUTSIDE_DATA, needs_linux, needs_outside_data, on_virtual_mac


def halves(dims, *values):
    return Tensor("fp16", dims, list(values))


@pytest.mark.parametrize("element, values, data", [
    ("uint1", [1, 0, 0, 1, 1, 0, 0, 0, 1], "1901"), ("uint2", [0, 3, 2, 1, 3], "6c03"),
    ("uint3", [1, 2, 7], "d101"), ("uint4", [1, 2, 15], "210f"), ("int4", [-8, 7, -1], "780f"),
    ("uint6", [1, 63, 32], "c10f02"), ("fp16", [1, -0.5], "003c00b8")])
def test_elements_fill_bytes_from_the_lowest_bit(element, values, data):
    assert pack(element, values).hex() == data
    assert unpack(element, bytes.fromhex(data), len(values)) == values


def test_tables_serve_their_groups_and_vectors_lie_along_their_axis():
    indices, lut = Tensor("uint1", (2, 2), [0, 1, 1, 1]), [1, 2, 3, 4]
    assert constexprs.constexpr_lut_to_dense(indices, halves((2, 1, 2, 1), *lut)).values == [
        1, 2, 4, 4]
    assert constexprs.constexpr_lut_to_dense(indices, halves((1, 2, 2, 1), *lut)).values == [
        1, 4, 2, 4]
    down, across = (constexprs.constexpr_lut_to_dense(
        indices, halves((1, 1, 2, 2), *lut), literal(axis)) for axis in (0, -1))
    assert down == halves((4, 2), 1, 3, 2, 4, 3, 3, 4, 4)
    assert across == halves((2, 4), 1, 2, 3, 4, 3, 4, 3, 4)


def test_scales_and_offsets_serve_their_blocks():
    data = Tensor("int8", (2, 4), [1, 2, 3, 4, 5, 6, 7, 8])
    assert constexprs.constexpr_blockwise_shift_scale(
        data, halves((2, 2), 1, 2, 3, 4), Tensor("int8", (2, 2), [0, 1, 2, 3])).values == [
            1, 2, 4, 6, 9, 12, 16, 20]
    assert constexprs.constexpr_affine_dequantize(
        data, literal(1, "int8"), halves((2,), 2, 0.5), literal(-2)).values == [
            0, 2, 4, 6, 2, 2.5, 3, 3.5]


def test_a_mask_places_the_data():
    assert constexprs.packed_sparse_to_dense(
        halves((2,), 7, 9), literal([0b01100], "uint8"), literal([5], "uint32")).values == [
            0, 0, 7, 9, 0]


def test_known_convolutions():
    x, weight = halves((1, 1, 4), 1, 2, 3, 4), halves((1, 1, 2), 1, 10)
    assert operations.conv(x, weight, halves((1,), 100)).values == [121, 132, 143]
    assert operations.conv(x, weight, pad_type=literal("same")).values == [21, 32, 43, 4]
    assert operations.conv(x, weight, dilations=literal([2])).values == [31, 42]
    assert operations.conv(x, weight, strides=literal([2]), pad_type=literal("custom"),
                           pad=literal([1, 0])).values == [10, 32]
    assert operations.conv(x.reshaped((1, 2, 2)), weight.reshaped((2, 1, 1)),
                           groups=literal(2)).values == [1, 2, 30, 40]
    assert operations.conv(x.reshaped((1, 1, 2, 2)), weight.reshaped((1, 1, 2, 1))) == halves(
        (1, 1, 1, 2), 31, 42)


def test_known_products():
    x, y, yes = halves((2, 2), 1, 2, 3, 4), halves((2, 2), 5, 6, 7, 8), literal(True)
    vector = halves((2,), 1, 10)
    assert operations.matmul(x, y).values == [19, 22, 43, 50]
    assert operations.matmul(x, y, transpose_x=yes).values == [26, 30, 38, 44]
    assert operations.matmul(x, y, transpose_y=yes).values == [17, 23, 39, 53]
    assert operations.matmul(vector, y) == halves((2,), 75, 86)
    assert operations.matmul(x, vector) == halves((2,), 21, 43)
    assert operations.matmul(x, y.reshaped((2, 2, 1))) == halves((2, 2, 1), 17, 39, 23, 53)
    assert operations.linear(x, y, vector).values == [18, 33, 40, 63]
    assert operations.add(halves((1,), 2048), vector).values == [2048, 2058]


def test_a_state_is_read_and_written(tmp_path):
    model = Model(graphs.stateful("fp16", IOS18).save(tmp_path / "model.mlmodelc"))
    inputs = model.random_inputs("main")
    total, state = model.run("main", inputs).values()
    assert total == operations.add(state, inputs["x_0"])


def linear_in_parts(folder, *rows):
    """A linear layer of 3 x 3 on a 3-bit palette, whole or cut by hand inside a byte."""
    model = Builder(labels=False)
    main, lut = model.function(), model.blob(halves((1, 1, 8, 1), *range(1, 9)))
    x, parts = main.input((2, 3)), []
    for part in rows:
        indices = model.blob(Tensor("uint3", (len(part), 3), [
            (3 * row + column) % 8 for row in part for column in range(3)]))
        kind = indices.type._replace(element="fp16")
        weight = Constant("constexpr_lut_to_dense", kind, {"indices": indices, "lut": lut})
        parts.append(main.add("linear", kind._replace(dims=(2, len(part))), x=x, weight=weight))
    if len(parts) > 1:
        parts = [main.add("concat", main.types[x], values=tuple(parts),
                          **main.settings(axis=-1, interleave=False))]
    main.output(*parts)
    edit(model.save(folder), parts[0], "y")
    edit(folder, "lut_to_dense_", "part_" if len(rows) > 1 else "whole_")
    return folder


def edit(folder, old, new):
    text = (folder / "model.mil").read_text()
    assert old in text
    (folder / "model.mil").write_text(text.replace(old, new))


def flip(folder, offset, bits):
    data = bytearray((folder / "weights/weight.bin").read_bytes())
    data[offset] ^= bits
    (folder / "weights/weight.bin").write_bytes(data)


@pytest.fixture
def whole(tmp_path):
    return Model(linear_in_parts(tmp_path / "whole.mlmodelc", [0, 1, 2]))


@pytest.fixture
def cut(tmp_path):
    """Its records are at 64, 192 and 320, and its last blob has 9 bits."""
    return linear_in_parts(tmp_path / "cut.mlmodelc", [0, 1], [2])


def test_a_right_split_is_accepted(whole, cut):
    assert comparison.splits(whole, Model(cut)) == {
        ("main", "y"): comparison.Split("whole_1", [2, 1])}
    comparison.require_same_outputs(whole, Model(cut))


@pytest.mark.parametrize("compare", [comparison.splits, comparison.require_same_outputs])
@pytest.mark.parametrize("damage", [
    lambda cut: edit(cut, "(linear_2, linear_4)", "(linear_4, linear_2)"),
    lambda cut: flip(cut, -1, 1)], ids=["swapped parts", "flipped bit"])
def test_a_wrong_split_is_noticed(whole, cut, damage, compare):
    damage(cut)
    with pytest.raises(AssertionError, match="the parts are not the weight|differs"):
        compare(whole, Model(cut))


def test_an_unused_constant_and_a_dead_blob_are_noticed(whole, cut):
    edit(cut, "        } ->", "bool idle = const()[val = bool(true)];\n} ->")
    with pytest.raises(AssertionError, match="idle"):
        comparison.splits(whole, Model(cut))
    with (cut / "weights/weight.bin").open("ab") as file:
        file.write(bytes(62) + struct.pack("<IIQQ40xB", 0xDEADBEEF, 3, 1, 512, 0))
    flip(cut, 0, 3 ^ 4)
    assert Model(cut).dead_blobs() == {("@model_path/weights/weight.bin", 448)}


@pytest.mark.parametrize("old, new, message", [
    ("weight = part_3", "weight = absent", "absent is undefined"),
    ("part_3", "part_1", "part_1 is defined twice"),
    ("int32(-1)", "tensor<int32, []>(-1)", "spelling of version 1.3"),
    ("program(1.3)", "program(1.0)", "spelling of version 1.0"),
    ("int32(-1)", "uint4(16)", "16 is no uint4"),
    ("int32(-1)", "tensor<int32, [2]>([1])", "1 items"),
    ("(y);\n}", "(y);\n}}", "text follows"),
    ("uint64(320)", "uint64(384)", "has the record None"),
    ("[2, 1]> linear_4", "[2, 2]> linear_4", "it declares"),
    ("int32(-1)", "int32(0)", "cannot be joined"),
    ("ios18", "ios17", "does not take"),
    ("weight = part_3", "kernel = part_3", "missing a required argument")])
def test_bad_text_is_refused(whole, cut, old, new, message):
    edit(cut, old, new)
    with pytest.raises(Invalid, match=message):
        Model(cut).run("main", whole.random_inputs("main"))


@pytest.mark.parametrize("offset, bits, message", [
    (0, 1, "2 blobs end at"), (0, 4, "ends before"), (4, 1, "head"), (64, 1, "record at 64"),
    (150, 1, "stray bytes"), (324, 1, "has the record"), (344, 7, "has the record"),
    (-1, 2, "unused bits")])
def test_a_bad_weight_file_is_refused(cut, offset, bits, message):
    flip(cut, offset, bits)
    with pytest.raises(Invalid, match=message):
        Model(cut)


@needs_outside_data
def test_real_text_is_printed_back_as_it_was():
    paths = list((OUTSIDE_DATA / "models" / "coreml").rglob("model.mil"))
    assert paths
    for path in paths:
        assert text_of(parse(path.read_text())) == path.read_text().rstrip("\n"), path


@needs_outside_data
def test_two_compressions_of_a_real_weight_are_close():
    first, second = (
        Model(OUTSIDE_DATA / "models" / "coreml" / f"silero_unified_{model}.mlmodelc").value(
            "main", f"stft_forward_basis_to_fp16_{suffix}").values
        for model, suffix in [("int8", "quantized"), ("palette_4bit", "palettized")])
    assert max(first) > 0.9 and max(abs(a - b) for a, b in zip(first, second)) < 0.15


def test_a_deep_feed_forward_model_stays_finite_and_has_distinct_rows(tmp_path):
    model = Model(feed_forward(tmp_path / "deep.mlmodelc", 16, hidden=32, width=64))
    inputs = model.random_inputs("infer")
    (x,), (y,) = inputs.values(), model.run("infer", inputs).values()
    assert y != x and all(0 < abs(value) < 4 for value in y.values)
    assert len(set(map(tuple, model.value("infer", "const_1").rows(32)))) == 64


@needs_linux
@pytest.mark.parametrize("name, options", [
    ("old.mlmodelc", {"dialect": IOS16, "bits": 8, "functions": {"main": 1}}),
    ("new.mlmodelc", {"bits": 4}), ("new.mlpackage", {})])
def test_the_virtual_mac_runs_what_the_builder_writes(tmp_path, name, options):
    folder = feed_forward(tmp_path / name, 1, hidden=32, width=64, **options)
    on_virtual_mac("m4-pro", "time", folder, *BRIEF)
