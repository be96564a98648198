"""The virtual Mac's engine computes for real, and refuses what a Mac would."""

import json
import random
import struct

import pytest

from support.programs import OUTSIDE_DATA, needs_linux, needs_outside_data
from support.stand_ins import drive, driver, findings

pytestmark = needs_linux
both_dialects = pytest.mark.parametrize("dialect", ["ios18", "ios16"])

COUT, CIN = 4, 6
SHAPE = [COUT, CIN, 1, 1]
RANDOM = random.Random(1)
X = [RANDOM.randint(-9, 9) for _ in range(CIN)]
CODES = [RANDOM.randrange(16) for _ in range(COUT * CIN)]
WEIGHTS = [(code - 5) / 2 for code in CODES]
EXPECTED = [sum(w * x for w, x in zip(WEIGHTS[row * CIN:], X)) for row in range(COUT)]


def outputs(models, *options, route="Model"):
    """The output, or the error, of each model in a dictionary."""
    return drive(f"say({{k: once(v, {X}, {COUT}, {route}) for k, v in {models}.items()}})",
                 *options)[0]


def cout_parts(mil):
    return [mil.conv("x", mil.weight(high - low, CIN, WEIGHTS[low * CIN:high * CIN]), high - low)
            for low, high in ((0, 1), (1, COUT))]


def concat(mil):
    return mil.add([1, COUT, 1, mil.width], "concat", values=f"({', '.join(cout_parts(mil))})",
                   axis=mil.const(mil.literal("int32", 1)),
                   interleave=mil.const(mil.literal("bool", False)))


def identity(mil):
    return mil.add([1, COUT, 1, mil.width], "identity", x=concat(mil))


def cin_split(mil, operation):
    parts = []
    for low, high in ((0, 2), (2, CIN)):
        key, limit = ("end", high) if operation == "slice_by_index" else ("size", high - low)
        cut = mil.add([1, high - low, 1, mil.width], operation, x="x",
                      begin=mil.const(mil.literal("int32", [0, low, 0, 0])),
                      **{key: mil.const(mil.literal("int32", [1, limit, 1, mil.width]))})
        columns = [w for i, w in enumerate(WEIGHTS) if low <= i % CIN < high]
        parts.append(mil.conv(cut, mil.weight(COUT, high - low, columns), COUT))
    return mil.add([1, COUT, 1, mil.width], "add", x=parts[0], y=parts[1])


def affine(mil):
    data = struct.pack(f"{len(CODES)}b", *(code - 8 for code in CODES))
    return mil.conv("x", mil.add(SHAPE, "constexpr_affine_dequantize", {
        "axis": mil.literal("int32", 0), "quantized_data": mil.stored("int8", SHAPE, 4, data),
        "scale": mil.stored("fp16", [COUT], 1, driver.halves([0.5] * COUT)),
        "zero_point": mil.literal("int8", -3)}), COUT)


def blockwise(mil):
    data = struct.pack(f"{len(CODES)}b", *(code - 5 for code in CODES))
    scale = mil.stored("fp16", [COUT, 1, 1, 1], 1, driver.halves([0.5] * COUT))
    return mil.conv("x", mil.add(SHAPE, "constexpr_blockwise_shift_scale", scale=scale,
                                 data=mil.stored("int8", SHAPE, 4, data)), COUT)


def palette(mil, bits, spelling=None):
    packed = bytes(CODES if bits == 8 else [a | b << 4 for a, b in zip(CODES[::2], CODES[1::2])])
    table = driver.halves([(code - 5) / 2 for code in range(2**bits)])
    if (spelling or mil.dialect) == "ios18":
        weight = mil.add(SHAPE, "constexpr_lut_to_dense",
                         indices=mil.stored(f"uint{bits}", SHAPE, 11 if bits == 4 else 3, packed),
                         lut=mil.const(mil.stored("fp16", [1, 1, 1, 1, 2**bits, 1], 1, table)))
    else:
        weight = mil.add(SHAPE, "constexpr_lut_to_dense", {
            "indices": mil.stored("uint8", [len(packed)], 3, packed),
            "lut": mil.stored("fp16", [2**bits], 1, table), "shape": mil.literal("uint32", SHAPE)})
    return mil.conv("x", weight, COUT)


def model(dialect, body, *arguments, width=1):
    mil = driver.Mil(dialect, width)
    return mil.function({"x": CIN}, [body(mil, *arguments)]).files()


def every_form(dialect, width=1):
    forms = {
        "concat": [concat],
        "identity": [identity],
        "by index": [cin_split, "slice_by_index"],
        "by size": [cin_split, "slice_by_size"],
        "int8": [affine],
        "4 bits": [palette, 4],
        "8 bits": [palette, 8],
        **({"blockwise": [blockwise]} if dialect == "ios18" else {}),
    }
    return {"plain": driver.plain(COUT, CIN, WEIGHTS, dialect, width),
            **{name: model(dialect, *form, width=width) for name, form in forms.items()}}


@both_dialects
@pytest.mark.parametrize("route", ["Model", "MemoryModel"])
def test_every_form_computes_the_same_function(dialect, route):
    models = every_form(dialect)
    assert outputs(models, route=route) == dict.fromkeys(models, EXPECTED)


@pytest.mark.parametrize("dialect, route, width", [
    ("ios18", "Model", 3), ("ios18", "MemoryModel", 33), ("ios16", "Model", 70)])
def test_every_form_computes_each_column_from_its_own_and_spares_the_padding(dialect, route, width):
    draw = random.Random(width)
    rows = [[draw.randint(-9, 9) for _ in range(width)] for _ in range(CIN)]
    expected = [[sum(w * x for w, x in zip(WEIGHTS[row * CIN:], column)) for row in range(COUT)]
                for column in zip(*rows)]
    padding = [[None] * COUT] * (-width % 32)
    models = every_form(dialect, width)
    [got] = drive(f"""
        say({{name: columns(files, {rows}, {COUT}, range({width + len(padding)}), {route})
             for name, files in {models}.items()}})
    """)
    assert got == dict.fromkeys(models, expected + padding)


def test_bad_text_and_bad_blobs_are_refused_with_their_reason():
    text, blob = driver.plain(COUT, CIN, WEIGHTS)
    old_text, _ = driver.plain(COUT, CIN, WEIGHTS, "ios16")
    joined, joined_blob = model("ios18", concat)
    dead = 'int32 dead = const()[name = string("dead"), val = int32(1)];\n} ->'

    def patched(offset, form, value):
        changed = bytearray(blob)
        struct.pack_into(form, changed, offset, value)
        return text, bytes(changed)

    def tanh(mil):
        return mil.add([1, CIN, 1, 1], "tanh", x="x")

    cases = {
        "dead is never used": (text.replace("} ->", dead), blob),
        "written as in program(1.0)": (text.replace("uint64(", "tensor<uint64, []>("), blob),
        "written as in program(1.3)": (old_text.replace("tensor<int32, []>(", "int32("), blob),
        "ios16 does not go with": (text.replace("ios18", "ios16"), blob),
        "tensor is a keyword": (text.replace("v1", "tensor"), blob),
        "v1 is defined twice": (text.replace("v2 =", "v1 ="), blob),
        "expected ;": (text.replace("];", "]", 1), blob),
        "expected the end": (text + "}", blob),
        "not declared with the type": (text.replace("[1, 4, 1, 1]", "[1, 5, 1, 1]"), blob),
        "does not fit its input": (text.replace("[1, 6, 1, 1]", "[1, 7, 1, 1]"), blob),
        "needs one interleave": (joined.replace("interleave =", "other ="), joined_blob),
        "needs one indices in (..)": model("ios18", palette, 4, "ios16"),
        "needs one indices in [..]": model("ios16", palette, 4, "ios18"),
        "shift_scale is not supported in ios16": model("ios16", blockwise),
        "tanh is not supported": model("ios18", tanh),
        "no record starts at offset 128": (text.replace("uint64(64)", "uint64(128)"), blob),
        "cannot open weights/other.bin": (text.replace("weight.bin", "other.bin"), blob),
        "fewer records": patched(0, "<I", 2),
        "version 2 header": patched(4, "<I", 1),
        "no sentinel": patched(64, "<I", 0xEFBEADDE),
        "type code 4 is not that of fp16": patched(68, "<I", 4),
        "runs past the end": patched(72, "<Q", 524288),
        "does not point at its own data": patched(80, "<Q", 0),
        "padding bits": patched(88, "<Q", 4),
        "goes on after": (text, blob + b"\0"),
        "holds 2 bytes, not 48": (text, driver.blob((1, b"\0\0"))),
    }
    for reason, error in outputs(cases).items():
        assert "Domain=com.apple.appleneuralengine.compiler Code=1" in error
        assert reason in error


def test_no_prefix_of_a_program_is_accepted():
    text, blob = model("ios16", cin_split, "slice_by_index")
    [errors] = drive(f"say([once(({text!r}[:end], {blob})) for end in range(0, {len(text)}, 7)])")
    assert all("InvalidMILProgram" in error for error in errors)


@needs_outside_data
def test_a_blob_from_apples_writer_is_read():
    golden = OUTSIDE_DATA / "blobs/weight_3x5.bin"
    files = driver.plain(3, 5)[0], golden.read_bytes()
    assert drive(f"say(once({files}, [1] * 5, 3))") == [[15, 40, 65]]


def test_tiny_products_vanish_and_large_sums_overflow():
    assert drive("""
        say(once(plain(1, 64, [0.001] * 64), [0.01] * 64, 1))
        say(str(once(plain(2, 2, [128, 128, 128, 127]), [128, 128], 2)))
        say(once(plain(2, 1, [2**-14, 1 + 2**-10]), [0.5], 2))
    """) == [[0], "[inf, 32640.0]", [2**-15, 0.5 + 2**-11]]


def test_rows_are_padded_and_a_small_surface_is_refused():
    padding, packed, elsewhere = drive("""
        with Model(plain()) as model:
            output = Surface(2)
            model.evaluate(request([Surface(3, [1, 1, 1])], [output]))
            say([output.read(), output.read(column=1)])
            say(attempt(model.evaluate, request([Surface(3, stride=2)], [output])))
            say(attempt(model.evaluate, request([Surface(3)], [output], first_input=1)))
    """)
    assert padding == [[3, 3], [None, None]]
    assert "Code=42" in packed and "status=0x1d" in packed
    assert 'status=0x2"' in elsewhere


def test_procedures_outputs_state_and_scalars_bind_by_symbol():
    mil = driver.Mil()
    mil.function({"x": CIN}, cout_parts(mil)[::-1], "first")
    vector = [1, 2, 1, 1]
    total = mil.add(vector, "add", x=mil.add(vector, "read_state", input="memory"), y="z")
    mil.add(None, "write_state", input="memory", data=total)
    mil.function({"z": 2, "memory": f"state<{mil.type('fp16', *vector)}>", "at": "int32"}, [total])
    attributes, parts, sums = drive(f"""
        with Model({mil.files()}) as model:
            say(model.attributes())
            parts = [Surface({COUT - 1}), Surface(1)]
            model.evaluate(request([Surface({CIN}, {X})], parts))
            say(parts[1].read() + parts[0].read())
            state, total = Surface(2, [0, 0]), Surface(2)
            bound = request([Surface(1), state, Surface(2, [1, 2])], [total], 1, 1, 2)
            for _ in range(3):
                model.evaluate(bound)
            say([state.read(), total.read()])
    """)
    description = attributes["ANEFModelDescription"]
    assert description["kANEFModelProcedureNameToIDMapKey"] == {"first": 0, "main": 1}
    assert description["kANEFModelInputSymbolsArrayKey"] == ["x", "at", "memory", "z"]
    assert description["ANEFModelProcedures"][1]["ANEFModelOutputSymbolIndexArray"] == [2]
    [main] = [entry for entry in attributes["NetworkStatusList"] if entry["Name"] == "main"]
    assert main["LiveStateList"][0]["Name"] == "memory"
    assert main["LiveInputParamList"] == [{"Name": "at", "Symbol": "at", "Type": "Int32"}]
    assert parts == EXPECTED
    assert sums == [[3, 6], [3, 6]]


def test_a_reload_does_not_compute_again_and_a_new_input_does(tmp_path):
    assert drive("""
        with Model(plain()) as model:
            say(model.run([1, 1, 1], 2))
            say(model.step("unload").attributes())
            say(model.step("load").run([1, 1, 1], 2))
            say(model.run([1, 1, 2], 2))
    """, "--account", tmp_path / "account.json") == [[3, 3], {}, [3, 3], [4, 4]]
    assert json.loads((tmp_path / "account.json").read_text())["calls"]["compute"]["count"] == 2


def test_a_reused_path_gets_the_stale_program():
    assert drive("""
        first = Model(plain())
        written = (first.folder / "model.mil").stat().st_mtime
        first.step("compile")
        second = Model(plain(2, 3, [2] * 6), first.folder)
        os.utime(second.folder / "model.mil", (written, written))
        with second:
            say(second.run([1, 1, 1], 2))
    """) == [[3, 3]]


def test_an_in_memory_unload_deletes_the_staged_files():
    length, left, error, again = drive("""
        with MemoryModel(plain()) as model:
            say(len(model.folder.name))
            say(model.step("unload").folder.exists())
            say(attempt(model.step, "load"))
            model.stage()
            say(model.step("load").run([1, 1, 1], 2))
    """)
    assert (length, left, again) == (194, False, [3, 3])
    assert "Code=16" in error


@pytest.mark.parametrize("os, refused", [("26.6.2/25G83", False), ("27.0/26A1", True)])
def test_an_unloaded_in_memory_model_does_not_compile_again_on_27(os, refused):
    error, fresh = drive("""
        with MemoryModel(plain()) as model:
            model.step("unload").stage()
            say(attempt(lambda: model.step("compile") and ""))
        say(once(plain(), route=MemoryModel))
    """, "--os", os)
    assert ("Code=10" in error, fresh) == (refused, [3, 3])


@pytest.mark.parametrize("route, verb", [("Model", "compile"), ("MemoryModel", "load")])
def test_a_busy_compiler_never_answers(route, verb):
    code = f"{route}(plain()).step({verb!r})"
    assert drive(f"say(hangs({code!r}))", "--fault=compiler-busy") == [True]


def test_the_first_key_of_the_weights_entry_is_taken_as_the_data():
    assert "`first_value` must be NSData" in findings(
        'MemoryModel(plain(), {"data": b"x", "offset": 0})')


def test_the_model_type_and_real_files_are_required():
    untyped, linked = drive("""
        model = Model(plain())
        model.options = wrap({})
        say(attempt(model.step, "compile"))
        model.options = wrap(MIL_TYPE)
        (model.folder / "weights").rename(model.folder / "real")
        (model.folder / "weights").symlink_to("real")
        say(attempt(model.__enter__))
    """)
    assert "kANEFModelMIL" in untyped
    assert "Code=10" in linked


def test_the_limit_is_on_programs_loaded_at_once():
    refusal, later = drive("""
        with Model(plain()), Model(plain()):
            say(once(plain()))
        say(once(plain()))
    """, "--set", "engine.program_limit=2")
    assert "Code=54" in refusal
    assert later == [3, 3]


def test_an_old_macos_has_only_the_old_dialect():
    new, old = drive('say(once(plain())); say(once(plain(dialect="ios16")))', "--os", "14.8/23J21")
    assert "InvalidMILProgram" in new
    assert old == [3, 3]


def test_faults_follow_their_filters():
    models = {"concat": model("ios18", concat), "old": driver.plain(COUT, CIN, WEIGHTS, "ios16"),
              "first": driver.plain(COUT, CIN, WEIGHTS), "second": driver.plain(COUT, CIN, WEIGHTS),
              "shape": model("ios18", cin_split, "slice_by_size"), "int8": model("ios18", affine),
              "palette": model("ios18", palette, 4), "blockwise": model("ios18", blockwise)}
    faults = ["compile-refused:op=concat", "compile-silent:dialect=ios16", "load-failed:times=1",
              "compile-refused:route=in_memory", "surface-too-small:shape=4x2",
              "output-untouched:op=constexpr_affine_dequantize",
              "output-wrong:op=constexpr_lut_to_dense"]
    got = outputs(models, *(f"--fault={fault}" for fault in faults))
    assert "InvalidMILProgram" in got["concat"]
    assert got["old"] is None
    assert "Code=6" in got["first"]
    assert got["second"] == got["blockwise"] == EXPECTED
    assert "status=0x1d" in got["shape"]
    assert got["int8"] == [None] * COUT
    assert got["palette"] != EXPECTED and None not in got["palette"]
