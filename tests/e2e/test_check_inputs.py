"""What `check` takes: kinds of file, folders, several at once, and their limits."""
import json
import resource
import shutil
import subprocess

import pytest

from support import shipped
from support.checking import DECODER, check, layers_of, write
from support.mil import large
from support.programs import AGENT, agent, count_instructions, needs_linux, needs_valgrind
from support.shipped import compiled, conv, safetensors, specification
from support.stand_ins import core_ml

field = core_ml.field

HIT = conv("w", 4096, 2048)


def names(checked):
    return [layer["name"] for layer in checked["layers"]]


def notes(checked, kind):
    return " ".join(note["text"] for note in checked["notes"] if note["kind"] == kind)


def protobuf(tmp_path):
    package = large.feed_forward(tmp_path / "one.mlpackage", 1, functions={"main": 1}, holes=True)
    return next(package.rglob("*.mlmodel"))


def test_a_folder_of_chunks_is_one_model_whose_losses_add_up(tmp_path):
    for name in "a_chunk_01of02", "deeper/a_chunk_02of02":
        compiled(tmp_path / "all" / f"{name}.mlmodelc", infer=HIT,
                 prefill=conv("w", 4096, 2048, width=64))
    (tmp_path / "all" / "config.json").write_text("{}")
    (tmp_path / "all" / "a_chunk_01of02.mlpackage").mkdir()
    both = check(tmp_path / "all", "--chip", "M3")
    one = check(tmp_path / "all" / "a_chunk_01of02.mlmodelc", "--chip", "M3")
    assert both["complete"] and len({layer["file"] for layer in both["layers"]}) == 2
    assert [(layer["function"], layer["per_token"]) for layer in both["layers"]] == [
        ("infer", 1), ("prefill", 0)] * 2
    lost = one["layers"][0]["chips"][0]["lost_us"]
    assert one["chips"][0]["lost_us_per_token"] == lost > 0
    assert both["chips"][0]["lost_us_per_token"] == pytest.approx(2 * lost, abs=0.2)


def test_a_compiled_pipeline_has_each_stage_and_names_an_older_one(tmp_path):
    pipeline = tmp_path / "pipeline.mlmodelc"
    for stage in range(11):
        compiled(pipeline / f"model{stage}", conv(f"w{stage}", 8, 8))
    checked = check(pipeline, "--fail-on-unknown")
    assert [(layer["stage"], layer["name"]) for layer in checked["layers"]] == [
        (stage, f"w{stage}") for stage in range(11)]
    (pipeline / "model3" / "model.mil").rename(pipeline / "model3" / "model.espresso.net")
    checked = check(pipeline, "--fail-on-unknown", status=3)
    assert not checked["complete"] and "older kind" in notes(checked, "not_checked")


@pytest.mark.parametrize("number", [200, 201, 202])
def test_a_pipeline_in_a_protobuf(tmp_path, number):
    stages = field(1, protobuf(tmp_path).read_bytes()) * 2
    path = tmp_path / "pipeline.mlmodel"
    path.write_bytes(specification(number, stages if number == 202 else field(1, stages)))
    assert [layer["stage"] for layer in check(path)["layers"]] == [0, 0, 0, 1, 1, 1]


def test_each_kind_comes_through_a_pipe(tmp_path):
    for path in (DECODER, compiled(tmp_path / "m", HIT) / "model.mil", protobuf(tmp_path),
                 safetensors(tmp_path / "c.safetensors", {"w": ("F16", [2**16, 2**16])})):
        with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as source:
            assert check("-", stdin=source.stdout) == check(path)
            source.stdout.close()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_program_saved_on_windows_under_any_name(tmp_path, encoding):
    (tmp_path / "saved.txt").write_text(shipped.program(main=HIT), encoding, newline="\r\n")
    assert check(tmp_path / "saved.txt") == check(compiled(tmp_path / "m", HIT))


@pytest.mark.parametrize("name, contents, kind", [
    ("model", b"GGUF\x03\0\0\0" + bytes(40), "GGUF"),
    ("model", b"\x08\x08" + field(2, b"pytorch") + field(7, bytes(30)), "ONNX"),
    ("model.onnx", b"\x08\x08" + field(7, bytes(30)), "ONNX"),
    ("model.bin", b"PK\x03\x04" + bytes(40), "PyTorch"),
    ("model.mlmodel", specification(500, bytes(99)), "older kind"),
    ("model.mlmodel", specification(403, b""), "older kind"),
    ("model.mlmodel", specification(300, b""), "no ML program"),
    ("model.safetensors", b"version https://git-lfs.example/spec\n", "git lfs pull"),
    ("meta.yaml", b"model: llama\n", "no Core ML model, safetensors file or JSON config"),
    ("weight.bin", b"\1\0\0\0\2" + bytes(59), "weight file"),
    ("model.mlmodel", specification(502, bytes(99))[:-5], "cut short"),
    ("model.safetensors", b"\xff" + bytes(7) + b"{}", "cut short"),
    ("model.safetensors", b"\xff" * 4 + bytes(4) + b"{}", "limit"),
    ("model.mil", shipped.program(main=HIT)[:-30].encode(), "line 5: the text is cut short"),
    ("model.mil", shipped.program(main=HIT).replace("= conv", "conv").encode(), "line 5: expected"),
    ("model.mil", shipped.program(main="a()" + "{ a()" * 99).encode(), "nested over 16"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_another_kind_of_file_or_a_damaged_one_is_named(tmp_path, name, contents, kind):
    (tmp_path / name).write_bytes(contents)
    done = agent("check", name, cwd=tmp_path, status=1)
    assert kind in done.stderr and f"{name}: " in done.stderr and not done.stdout


def test_of_several_another_kind_makes_the_answer_incomplete(tmp_path):
    (tmp_path / "other.gguf").write_bytes(b"GGUF" + bytes(40))
    words = compiled(tmp_path / "m.mlmodelc", HIT), DECODER, tmp_path / "other.gguf"
    checked = check(*words, "--fail-on-unknown", status=3)
    assert names(checked) == ["w", *names(check(DECODER))]
    assert "other.gguf: it is a GGUF file" in notes(checked, "not_checked")
    assert "The verdict is not complete" in agent("check", *words).stdout


def test_inputs_past_the_limits_are_refused(tmp_path):
    model = compiled(tmp_path / "m", "".join(conv(f"w{i}", 1 + i, 1) for i in range(4097)))
    assert "4096 different shapes" in agent("check", model, status=1).stderr
    with (model / "model.mil").open("ab") as file:
        file.truncate(257 << 20)
    for path in model, model / "model.mil":
        assert "larger than the limit" in agent("check", path, status=1).stderr
    nested = b""
    for _ in range(20):
        nested = specification(202, field(1, nested) if nested else b"")
    (tmp_path / "deep.mlmodel").write_bytes(nested)
    assert "nested over 16" in agent("check", tmp_path / "deep.mlmodel", status=1).stderr


def test_layers_in_blocks_are_found_and_a_computed_weight_is_not_passed_over(tmp_path):
    loop = f"bool r = while_loop(loop_vars = (x)) (bool i) {{\n{HIT}}} -> (i) (bool k) {{}} -> (k);"
    assert names(check(compiled(tmp_path / "loop", loop), "--fail-on-unknown")) == ["w"]
    turned = (conv("w", 8, 8) + "tensor<fp16, [8, 8]> t = squeeze(x = w);\n"
              "tensor<fp16, [8, 8]> a = matmul(x = x, y = x);\n"
              "tensor<fp16, [8, 8]> b = matmul(x = x, y = t);\n")
    checked = check(compiled(tmp_path / "turned", turned))
    assert not checked["complete"] and notes(checked, "not_checked") == (
        "The matmul layer t is not listed: its weight is not a constant.")


def sharded(folder):
    shards = [{"model.embed_tokens.weight": ("BF16", [32768, 2048]), "norm.weight": ("F32", [8]),
               **{f"model.layers.{i}.up.weight": ("BF16", [8192, 2048]) for i in range(12)}},
              {"lm_head.weight": ("F32", [2048, 2048]), "stem.weight": ("I8", [8, 4, 3, 3])}]
    paths = [safetensors(folder / f"model-0000{i + 1}-of-00002.safetensors", shard)
             for i, shard in enumerate(shards)]
    index = folder / "model.safetensors.index.json"
    index.write_text(json.dumps({"weight_map": {
        name: path.name for path, shard in zip(paths, shards) for name in shard}}))
    return index, paths


def test_a_checkpoint_in_shards(tmp_path):
    index, paths = sharded(tmp_path)
    checked = check(index, "--fail-on-unknown")
    assert checked == check(tmp_path) == check(*paths)
    assert {name: (layer["count"], layer["kernel"], layer["bits"], layer["counts"], layer["hit"])
            for name, layer in layers_of(checked).items()} == {
        "model.embed_tokens.weight": (1, 1, 16, False, True),
        "model.layers.*.up.weight": (12, 1, 16, True, True),
        "lm_head.weight": (1, 1, 16, True, False), "stem.weight": (1, 9, 8, True, False)}
    assert "Only 1 of the checkpoint's 2 shards" in notes(check(paths[0]), "not_checked")
    paths[1].unlink()
    assert paths[1].name in agent("check", index, status=1).stderr


@pytest.mark.parametrize("name, shape, expected", [
    ("mlp.switch_mlp.up_proj.weight", [128, 768, 2048], (768, 2048, 128, True, False)),
    ("block_sparse_moe.input_linear.weight", [32, 1024, 1024], (1024, 1024, 32, True, False)),
    ("stack.weight", [32, 1024, 1024], (32, 1024, 1, True, True)),
    ("conv1.weight", [1280, 128, 3], (1280, 128, 1, True, False)),
    ("h.0.mlp.c_fc.weight", [2048, 8192], (8192, 2048, 1, True, False)),
    ("h.0.mlp.c_fc.weight", [8192, 2048], (8192, 2048, 1, True, False)),
    ("context_embedder.weight", [2048, 4096], (2048, 4096, 1, True, False)),
    ("embeddings.word_embeddings.weight", [999, 64], (999, 64, 1, False, False)),
])
def test_a_tensor_is_taken_for_what_its_name_and_shape_show(tmp_path, name, shape, expected):
    checked = check(safetensors(tmp_path / "t.safetensors", {name: ("F16", shape)}))
    (layer,) = checked["layers"]
    assert tuple(layer[key] for key in ("cout", "cin", "count", "counts", "in_doubt")) == expected
    assert checked["complete"] != layer["in_doubt"]


def test_an_embedding_on_the_notch_may_be_a_tied_head(tmp_path):
    checked = check(safetensors(tmp_path / "t.safetensors",
                                {"embed_tokens.weight": ("F16", [262144, 640])}))
    assert not (checked["hit"] or checked["complete"])
    assert "LM head" in notes(checked, "not_checked")


def test_no_model_counts_twice(tmp_path):
    for name in "model", "model.fp16", "consolidated":
        path = safetensors(tmp_path / f"{name}.safetensors", {"w": ("F16", [4096, 2048])})
    assert names(check(tmp_path)) == names(check(path, path)) == ["w"]
    assert check(path, DECODER, "--chip", "M3")["chips"][0]["lost_us_per_token"] is None


def test_a_config_that_is_no_transformers_gives_way_to_the_checkpoint_beside_it(tmp_path):
    (tmp_path / "config.json").write_text('{"_class_name": "UNet"}')
    safetensors(tmp_path / "unet.safetensors", {"w": ("F16", [4096, 2048])})
    assert names(check(tmp_path, "--fail-on-unknown")) == ["w"]
    agent("check", tmp_path / "config.json", status=1)


def test_comments_and_an_operations_own_opset(tmp_path):
    text = "/* a; } */ // b; }\n" + HIT.replace("= conv(", "= conv<ios17>(")
    assert check(compiled(tmp_path / "a", text)) == check(compiled(tmp_path / "b", HIT))


def test_packed_integers_are_in_doubt_and_get_no_fix(tmp_path):
    checked = check(safetensors(tmp_path / "q.safetensors", {
        "up.qweight": ("I32", [512, 8192]), "up.scales": ("F16", [32, 8192])}))
    (layer,) = checked["layers"]
    assert layer["in_doubt"] and not (checked["complete"] or checked["hit"] or layer["fixes"])


def test_a_folder_with_a_config_and_a_checkpoint_reads_the_config(tmp_path):
    sharded(tmp_path)
    shutil.copy(DECODER, tmp_path / "config.json")
    assert check(tmp_path) == check(DECODER)
    compiled(tmp_path / "converted" / "m.mlmodelc", HIT)
    assert "The folder converted holds" in notes(check(tmp_path), "remark")


def test_a_folder_of_configs_and_one_of_nothing(tmp_path):
    assert "holds no Core ML model" in agent("check", tmp_path, status=1).stderr
    for _ in range(2):
        write(tmp_path, json.loads(DECODER.read_text()))
    assert names(check(tmp_path)) == 2 * names(check(DECODER))


def test_options_that_do_not_apply_are_refused(tmp_path):
    model = compiled(tmp_path / "m", HIT)
    for option in "--bits", "--head-parts":
        assert option in agent("check", model, option, 4, status=2).stderr


@pytest.mark.unsanitized
@needs_valgrind
def test_the_work_grows_with_the_text_and_no_faster(tmp_path):
    few, many = (count_instructions(tmp_path, AGENT, "check", compiled(
        tmp_path / str(count), "".join(conv(f"w_{i}", 4096, 2048) for i in range(count))))
        for count in (200, 1600))
    assert many < 8 * few


@pytest.mark.unsanitized
@needs_linux
def test_weights_inside_a_protobuf_are_not_copied(tmp_path):
    path, size = tmp_path / "inline.mlmodel", 1 << 30
    with path.open("wb") as file:
        file.write(protobuf(tmp_path).read_bytes() + core_ml.varint(99 << 3 | 2)
                   + core_ml.varint(size))
        file.truncate(file.tell() + size)
    done = agent("check", path, preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_DATA, (64 << 20,) * 2))
    assert "Verdict: hit" in done.stdout
