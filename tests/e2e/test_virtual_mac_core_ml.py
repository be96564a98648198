"""The virtual Mac's Core ML compiles, places and runs models, and refuses what a Mac would."""

import hashlib
import json
import textwrap

import pytest
from pytest import approx

from support import models, stand_ins
from support.programs import ROOT, needs_linux, validate
from support.stand_ins import driver
from test_virtual_mac_engine import CIN, COUT, EXPECTED, X, every_form

pytestmark = needs_linux

ANYTHING_MOVES = "--set=core_ml.leaves_cpu_from_bytes=0"


def drive(code, *options, **settings):
    return stand_ins.drive("from core_ml import *\n" + textwrap.dedent(code), *options, **settings)


def findings(code, *options):
    return stand_ins.findings("from core_ml import *\n" + textwrap.dedent(code), *options)


@pytest.mark.parametrize("dialect", ["ios18", "ios16"])
def test_every_form_computes_the_same_on_every_unit_and_on_the_client_route(dialect, tmp_path):
    models = every_form(dialect)
    got = drive(f"""
        for files in {list(models.values())}:
            say([*(predict_once(files, {X}, units) for units in (CPU, CPU_AND_GPU, ALL)),
                 once(files, {X}, {COUT}, PackageModel)])
    """, ANYTHING_MOVES, "--set=core_ml.leaves_cpu_from_width=1", "--account", tmp_path / "a.json")
    assert got == [[EXPECTED] * 4] * len(models)
    account = json.loads((tmp_path / "a.json").read_text())
    validate(account, "virtual-mac-account")
    assert {name: (unit["count"] / len(models), unit["through_core_ml"] / len(models))
            for name, unit in account["units"].items()} == {
                "ane": (2, 1), "gpu": (1, 1), "cpu": (1, 1)}
    assert {program["route"] for program in account["programs"]} == {"coreml", "package"}
    assert account["unreleased_objects"] == 0


def test_the_specification_that_coremltools_writes_is_compiled():
    """The digest is that of coremltools 9.1's own output, before it adds its metadata."""
    mil = driver.Mil()
    constants = {"weight": mil.stored("fp16", [4096, 2048, 1, 1], 1, b""),
                 "pad_type": mil.literal("string", "valid"),
                 **{key: mil.literal("int32", value) for key, value in dict(
                     strides=[1, 1], pad=[0, 0, 0, 0], dilations=[1, 1], groups=1).items()}}
    conv = mil.add([1, 4096, 1, 1], "conv", x="x",
                   **{key: mil.const(value) for key, value in constants.items()})
    text, _ = mil.function({"x": 2048}, [mil.add([1, 4096, 1, 1], "identity", x=conv)]).files()
    for index, name in enumerate([*(f"conv_0_{key}_0" for key in constants), "conv_0", "y"]):
        text = text.replace(f"v{index}", name)
    model, output = drive(f"""
        say(specification({text!r}).hex())
        say(predict_once(({text!r}, plain(4096, 2048)[1]), [1] * 2048))
    """)
    assert hashlib.sha256(bytes.fromhex(model)).hexdigest() == (
        "f48a7730e6e5694870fc9a9daf94e68b4e2670df585faabfc1dca59f467873af")
    assert output == [2048] * 4096


def test_a_bad_package_is_refused_with_its_reason():
    *refusals, prefixes = drive("""
        text, weights = plain()
        good = specification(text)

        def refusal(model, change=lambda package: None):
            return attempt(compiled((model, weights), change).__enter__)

        def manifest(old, new):
            def change(package):
                path = package / "Manifest.json"
                path.write_text(path.read_text().replace(old, new))
            return refusal(good, change)

        for reason, error in {
            "A valid manifest": manifest("{", "["),
            "has no description": manifest('"description"', '"about"'),
            "Item does not exist": manifest("CoreML/weights", "CoreML/other"),
            "no item named weights": manifest('"name": "weights"', '"name": "other"'),
            "needs specification version 9": refusal(field(1, 8) + good[2:]),
            "wrong wire type": refusal(field(1, "9") + good[2:]),
            "no block for its opset": refusal(good.replace(b"CoreML8", b"CoreML7", 1)),
            "another shape": refusal(good.replace(bytes([1, 3, 1, 1]), bytes([1, 4, 1, 1]), 1)),
            "another data type": refusal(good.replace(varint(65552), varint(65568), 1)),
            "x is missing from the description": refusal(good.replace(b"\\1x", b"\\1z", 1)),
            "more elements": refusal(text.replace("([1, 1])", "([1, 1, 1])")),
            "no record starts": refusal(text.replace("uint64(64)", "uint64(128)")),
            "tanh is not supported": refusal(text.replace("conv(", "tanh(")),
        }.items():
            say([reason, error])
        say([refusal(good[:end]) for end in range(0, len(good), 23)])
    """)
    for reason, error in refusals:
        assert "Domain=com.apple.CoreML" in error and reason in error
    assert all("compiler error" in error for error in prefixes)


def test_a_second_compile_gets_another_name_and_a_load_needs_coremldata():
    first, second, files, error = drive("""
        with compiled(plain()) as first, compiled(plain()) as second:
            say(first.name), say(second.name), say(sorted(os.listdir(first)))
            (first / "coremldata.bin").unlink()
            say(attempt(load, first))
    """)
    assert first == "model.mlmodelc" and second.startswith("model_")
    assert files == ["analytics", "coremldata.bin", "model.mil", "weights"]
    assert "Unable to load model" in error


def test_placement_follows_size_width_and_the_permitted_units():
    got = drive("""
        wide = plain(1024, 2048, width=32)
        for files, units in [*((wide, units) for units in range(4)), (plain(1024, 2048), ALL),
                             (plain(512, 5120), ALL), (plain(64, 64, width=32), ALL)]:
            say(planned(files, units))
    """)
    assert got == [{"ios18.conv": device} for device in (
        "CPU", "GPU", "NeuralEngine", "NeuralEngine", "CPU", "NeuralEngine", "CPU")]


def test_only_the_engine_has_the_notch_and_each_unit_has_its_power(tmp_path):
    steady = [f"--set=timing.{name}=0" for name in (
        "run_noise", "load_noise", "sample_noise", "outlier_rate", "drift", "ramp_slowdown")]
    times = drive("""
        for units in (CPU_AND_ENGINE, CPU_AND_GPU, CPU):
            say([predict_us(4096, cin, 32, units) for cin in (2016, 2048)])
    """, "--fault=output-untouched", "--set=power.nanojoules_per_byte=0", *steady,
                  "--account", tmp_path / "a.json")
    assert sum(times, []) == approx([201 + 60, 649 + 60, 433, 436, 318, 323], rel=0.01)
    units = json.loads((tmp_path / "a.json").read_text())["units"]
    assert [units[name]["joules"] / units[name]["elapsed_ns"] * 1e9
            for name in ("ane", "gpu", "cpu")] == approx([2.5, 12, 8], rel=0.001)


@pytest.mark.parametrize("options, used", [([], True), (["--fault=backings-ignored"], False)])
def test_outputs_are_padded_and_arrays_must_fit(options, used):
    strides, backed, *errors = drive("""
        with compiled(plain(width=33)) as folder:
            model, x = load(folder), {"x": array([1, 3, 1, 33], [1] * 99)}
            [(name, output)] = predict(model, x).items()
            say([unwrap(send(output, "strides")), first_column(output)])
            backing = array([1, 2, 1, 33])
            say(predict(model, x, {name: backing, "unknown": backing})[name] == backing)
            say(attempt(predict, model, x, {name: array([1, 2, 33])}))
            say(attempt(predict, model, {"x": array([1, 3, 1, 33], kind=65568)}))
            say(attempt(predict, model, {"z": x["x"]}))
            say(attempt(predict, model, {"x": b"bytes"}))
            say(attempt(array, [1], [], 16))
    """, ANYTHING_MOVES, *options)
    assert (strides, backed) == ([[128, 64, 64, 1], [3, 3]], used)
    assert [error.split()[2] for error in errors] == [f"Code={code}" for code in (1, 1, 0, 1, 0)]


def test_functions_and_states(tmp_path):
    files = models.two_functions(COUT, CIN, "first", "sum")
    names, ordinary, described, sums, stateless, unknown, placed = drive(f"""
        def function_names(folder):
            asset = made(ml("MLModelAsset"), "modelAssetWithURL:error:", wrap(folder))
            return unwrap(Completion().wait(asset, "functionNamesWithCompletionHandler:"))

        with compiled({files}, default="sum") as folder, compiled(plain()) as other:
            say([function_names(folder), function_names(other)])
            say(attempt(load, other, ALL, "main"))
            model, z = load(folder), {{"z": array([1, 2, 1, 1], [1, 2])}}
            description = send(model, "modelDescription")
            memory = send(send(description, "stateDescriptionsByName"), "objectForKey:",
                          wrap("memory"))
            say([unwrap(send(description, "functionName")), send(memory, "type"),
                 unwrap(get(description, "inputDescriptionsByName", "allKeys")),
                 unwrap(get(memory, "stateConstraint", "bufferShape"))])
            one, two = (get(model, "newState", "autorelease") for _ in range(2))
            say([first_column(*predict(model, z, state=s).values()) for s in (one, one, two)])
            say(attempt(predict, model, z))
            say(attempt(load, folder, ALL, "third"))
            first = plan(folder, function="first")
            say([devices(first, "first"), devices(first, "sum")])
    """, "--account", tmp_path / "a.json")
    assert names == [["first", "sum"], []] and "must be `nil`" in ordinary
    assert described == ["sum", 8, ["z"], [1, 2, 1, 1]]
    assert sums == [[1, 2], [2, 4], [1, 2]]
    assert "must be an MLState" in stateless and "no function named third" in unknown
    assert placed == [{"ios18.conv": "CPU"}, {}]
    [program] = json.loads((tmp_path / "a.json").read_text())["programs"]
    assert (program["function"], program["count"]) == ("sum", 3)


def test_an_image_input_is_declared_by_a_package_or_by_metadata(tmp_path):
    text, weights = driver.plain(1, 3, [100, 10, 1])
    (tmp_path / "weights").mkdir()
    (tmp_path / "weights/weight.bin").write_bytes(weights)
    (tmp_path / "model.mil").write_text(text)
    (tmp_path / "coremldata.bin").touch()
    (tmp_path / "metadata.json").write_text(json.dumps(
        [{"inputSchema": [{"name": "x", "type": "Image", "colorspace": "BGR"}]}]))
    *seen, wrong, unlocked = drive(f"""
        buffer, grey = pixel_buffer(b"BGRA", bytes([1, 2, 3, 255])), pixel_buffer(
            b"L008", b"1", pixel_size=1)
        with compiled({text, weights}, images={{"x": 20}}) as folder:
            for model in load(folder), load(Path("{tmp_path}")):
                x = send(get(model, "modelDescription", "inputDescriptionsByName"), "objectForKey:",
                         wrap("x"))
                say([send(send(x, "imageConstraint"), "pixelFormatType", returns=c_uint32),
                     first_column(*predict(model, {{"x": image_value(buffer)}}).values())])
            say(attempt(predict, model, {{"x": image_value(grey)}}))
        say(video("GetBaseAddress", buffer))
        video("Release", buffer), video("Release", grey)
    """)
    assert seen == [[0x42475241, [321]], [0x42475241, [123]]]
    assert "Code=1" in wrong and unlocked is None


def test_a_handler_runs_elsewhere_unless_the_model_cannot_be_opened():
    assert drive("""
        with compiled(plain()) as folder:
            for path, completion in ((folder, Completion()), (folder / "none", Completion()),
                                     (folder, Completion("Stack", STACK_BLOCK))):
                attempt(plan, path, ALL, None, completion)
                say([completion.is_elsewhere, completion.is_copy])
            structure = Completion().wait(ml("MLModelStructure"),
                                          "loadContentsOfURL:completionHandler:", wrap(folder))
            say(unwrap(get(structure, "program", "functions", "allKeys")))
    """) == [[True, False], [False, False], [True, True], ["main"]]


def test_misuse_is_a_finding():
    """Each case has a process of its own."""
    cases = {
        "flags that do not go with": "plan(folder, completion=Completion('Stack'))",
        "does not give 0 and its size": "plan(folder, completion=Completion(size=8))",
        "does not have the signature": "plan(folder, completion=Completion(signature=b'v8@?0'))",
        "does not start with": "c = Completion(); c.block.kind = 8; plan(folder, completion=c)",
        "modelStructure was given an object that has been deallocated":
            "devices(plan(folder, completion=Completion(retains=False)))",
        "has no method predict": "send(load(folder), 'predict')",
        "that the caller does not own": "send(load(folder), 'release')",
        "1 loaded model": "send(load(folder), 'retain')",
        "1 Core ML object\n": "send(ml('MLPredictionOptions'), 'new')",
        "1 pixel buffer": "pixel_buffer(b'BGRA', b'1234')",
        "not one of the MLComputeUnits": "configuration(4)",
        "`url` must be NSURL": "load(str(folder))",
        "Core ML was called outside": "u = objc('objc_retain', wrap(folder)); "
            "objc('objc_autoreleasePoolPop', pools.pop()); "
            "made(ml('MLModel'), 'compileModelAtURL:error:', u)",
        "locked during a prediction": "b = pixel_buffer(b'L00h', *[b'12'] * 3, pixel_size=2); "
            "video('LockBaseAddress', b, 1); predict(load(folder), {'x': Object(send(send("
            "ml('MLMultiArray'), 'alloc'), 'initWithPixelBuffer:shape:', b, wrap([1, 3, 1, 1])))})",
    }
    errors = findings(f"""
        with compiled(plain()) as folder:
            start = f"from core_ml import *; folder = Path('{{folder}}'); "
            for case in {list(cases.values())}:
                finish(spawn(start + case))
    """)
    assert [finding for finding in cases if finding not in errors] == []


def test_the_compiled_folder_and_the_cache_must_be_removed(tmp_path):
    errors = findings(f"""
        write_package(Path("{tmp_path}/m.mlpackage"), specification(plain()[0]), plain()[1])
        url = made(ml("MLModel"), "compileModelAtURL:error:", wrap(Path("{tmp_path}/m.mlpackage")))
        load(Object(url))
        os.environ["CFFIXED_USER_HOME"] = "{tmp_path}/fixed"
        plan(Object(url))
    """)
    assert "m.mlmodelc in the temporary folder" in errors
    for home in ("user", "fixed"):
        [entry] = tmp_path.glob(f"{home}/Library/Caches/python*/com.apple.e5rt.*/26B131/*")
        assert f"cache entry {entry}" in errors


ENCODINGS = """
    def encoding(name, method):
        found = objc("class_getClassMethod" if method[0] == "+" else "class_getInstanceMethod",
                     ml(name), selector(method[1:]))
        return found and objc("method_getTypeEncoding", found, returns=c_char_p).decode()
"""


def test_methods_have_apples_encodings():
    expected = {
        ("MLModel", "+compileModelAtURL:error:"): "@32@0:8@16^@24",
        ("MLModelConfiguration", "-setComputeUnits:"): "v24@0:8q16",
        ("MLMultiArray", "-initWithShape:dataType:error:"): "@40@0:8@16q24^@32",
        ("MLMultiArray", "-dataPointer"): "^v16@0:8",
        ("MLFeatureValue", "+featureValueWithPixelBuffer:"): "@24@0:8^{__CVBuffer=}16",
        ("MLFeatureDescription", "-isOptional"): "B16@0:8",
        ("MLImageConstraint", "-pixelFormatType"): "I16@0:8",
        ("MLComputePlan", "+loadContentsOfURL:configuration:completionHandler:"):
            "v40@0:8@16@24@?32",
    }
    assert drive(ENCODINGS + f"    for each in {list(expected)}: say(encoding(*each))") == list(
        expected.values())


@pytest.mark.parametrize("os, has_plan", [("14.3.1/23D60", False), ("14.4/23E214", True)])
def test_an_old_macos_lacks_what_is_newer(os, has_plan):
    present, new, old = drive(ENCODINGS + """
    say([bool(ml("MLComputePlan")), ml("MLState"), encoding("MLModel", "-newState"),
         encoding("MLModelConfiguration", "-setFunctionName:")])
    say(predict_once(plain()))
    say(predict_once(plain(dialect="ios16")))
    """, "--os", os)
    assert present == [has_plan, None, None, None]
    assert "version 9" in new and old == [3, 3]


WALKS = """
    results = [once(plain()), once(plain(), route=MemoryModel),
               attempt(once, plain(), [1] * 3, 2, PackageModel), predict_once(plain())]
    say("".join("+" if result == [3, 3] else "-" for result in results))
"""


@pytest.mark.parametrize("fault, working", [
    ("text-refused", "--++"), ("package-refused", "++--"), ("compile-refused:route=client", "-+++"),
    ("load-failed:route=package", "++-+"), ("compile-refused:route=coreml", "+++-"),
    ("output-wrong:route=coreml", "+++-"), ("evaluate-silent", "----")])
def test_faults_tell_the_four_routes_apart(fault, working):
    assert drive(WALKS, "--fault", fault) == [working]


@pytest.mark.parametrize("profile, fault, expected", [
    ("m4-pro", "plan-on-cpu", "CPU"), ("m4-pro", "plan-failed", "Failed to construct"),
    ("m4-pro", "plan-hang", "None"), ("m4-pro", "missing-framework", "NeuralEngine"),
    ("vm", "battery", "CPU")])
def test_the_plan_under_faults(profile, fault, expected):
    placed, output = drive("say(planned(plain(width=32), ALL)); say(predict_once(plain()))",
                           ANYTHING_MOVES, "--fault", fault, profile=profile)
    assert expected in str(placed) and output == [3, 3]


def test_a_busy_compiler_holds_up_plans_and_loads():
    assert drive("""
        say(planned(plain()))
        say(hangs("from core_ml import *; predict_once(plain())"))
        remove_cache()
    """, "--fault=compiler-busy") == [None, True]


def test_a_report_reproduces_core_mls_routes(tmp_path):
    report = json.loads((ROOT / "tests/virtual-mac/data/profiles/m4-pro.json").read_text())
    on_cpu = {"ane": 0, "gpu": 0, "cpu": 1}
    report["routes"] = [
        {"route": "package", "dialect": "ios18", "steps": [{"step": "load", "ok": False}]},
        {"route": "coreml", "dialect": "ios16", "steps": [{"step": "package", "ok": False}]},
        {"route": "coreml", "dialect": "ios18", "steps": [{"step": "plan", "ok": False}],
         "plan": {"operations": on_cpu, "convolutions": on_cpu}}]
    (tmp_path / "report.json").write_text(json.dumps(report))
    assert drive(WALKS + """
    say(predict_once(plain(dialect="ios16")))
    say(planned(plain(width=32)))
    """, ANYTHING_MOVES, profile=tmp_path / "report.json") == ["++-+", None, {"ios18.conv": "CPU"}]
