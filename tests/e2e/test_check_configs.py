"""`check`: reading Hugging Face configs."""
import json

import pytest

from support.checking import DECODER, check, layers_of, published_table, write
from support.programs import OUTSIDE_DATA, agent, needs_outside_data

BASE = json.loads(DECODER.read_text())
CLASSIC = {"hidden_size": 768, "num_attention_heads": 12, "num_hidden_layers": 3, "vocab_size": 999}


def read(*words):
    return check(*words, "--chip", "M4 Pro")


def stored(report):
    """The layers of the checkpoint, as name:COUTxCIN*count."""
    return " ".join(f"{layer['name']}:{layer['cout']}x{layer['cin']}*{layer['count']}"
                    for layer in report["layers"] if not layer["optional"]).replace("_proj", "")


def notes(report, kind):
    return " ".join(note["text"] for note in report["notes"] if note["kind"] == kind)


FAMILIES = {
    "explicit head_dim": (
        {**BASE, "head_dim": 128},
        "q:4096x2048*10 k:1024x2048*10 v:1024x2048*10 o:2048x4096*10 gate:8192x2048*10 "
        "up:8192x2048*10 down:2048x8192*10 lm_head:50000x2048*1"),
    "gpt2": (
        {"model_type": " GPT2 ", "n_embd": 768, "n_head": 12, "n_layer": 3, "n_inner": None,
         "vocab_size": 999},
        "qkv:2304x768*3 o:768x768*3 up:3072x768*3 down:768x3072*3 lm_head:999x768*1"),
    "falcon, one K and V": (
        {**CLASSIC, "model_type": "falcon", "multi_query": True, "num_kv_heads": 12},
        "qkv:896x768*3 o:768x768*3 up:3072x768*3 down:768x3072*3 lm_head:999x768*1"),
    "falcon, grouped": (
        {**CLASSIC, "model_type": "falcon", "multi_query": True, "num_kv_heads": 4,
         "new_decoder_architecture": True},
        "qkv:1280x768*3 o:768x768*3 up:3072x768*3 down:768x3072*3 lm_head:999x768*1"),
    "opt": (
        {**CLASSIC, "model_type": "opt", "ffn_dim": 2000, "word_embed_proj_dim": 512},
        "q:768x768*3 k:768x768*3 v:768x768*3 o:768x768*3 up:2000x768*3 down:768x2000*3 "
        "project_in:768x512*1 project_out:512x768*1 lm_head:999x512*1"),
    "phi3": (
        {**CLASSIC, "model_type": "phi3", "intermediate_size": 2000},
        "qkv:2304x768*3 o:768x768*3 gate_up:4000x768*3 down:768x2000*3 lm_head:999x768*1"),
    "distilbert": (
        {"model_type": "distilbert", "architectures": ["DistilBertForMaskedLM"], "dim": 768,
         "hidden_dim": 2000, "n_heads": 12, "n_layers": 3, "vocab_size": 999},
        "q:768x768*3 k:768x768*3 v:768x768*3 o:768x768*3 up:2000x768*3 down:768x2000*3 "
        "lm_head:999x768*1"),
    "latent attention and shared experts": (
        {**CLASSIC, "model_type": "deepseek_v2", "q_lora_rank": None, "kv_lora_rank": 100,
         "qk_nope_head_dim": 20, "qk_rope_head_dim": 10, "v_head_dim": 40,
         "intermediate_size": 2000, "first_k_dense_replace": 1, "n_routed_experts": 8,
         "num_experts_per_tok": 2, "moe_intermediate_size": 300, "n_shared_experts": 2},
        "q:360x768*3 kv_a:110x768*3 kv_b:720x100*3 o:768x480*3 gate:2000x768*1 up:2000x768*1 "
        "down:768x2000*1 router:8x768*2 expert.gate:300x768*16 expert.up:300x768*16 "
        "expert.down:768x300*16 shared_expert.gate:600x768*2 shared_expert.up:600x768*2 "
        "shared_expert.down:768x600*2 lm_head:999x768*1"),
    "gated Q and linear attention": (
        {**CLASSIC, "model_type": "qwen3_next", "num_hidden_layers": 8, "head_dim": 100,
         "num_key_value_heads": 2, "intermediate_size": 2000, "linear_num_key_heads": 2,
         "linear_key_head_dim": 10, "linear_num_value_heads": 4, "linear_value_head_dim": 30,
         "num_experts": 0},
        "q:2400x768*2 k:200x768*2 v:200x768*2 o:768x1200*2 linear_attn.in_qkvz:280x768*6 "
        "linear_attn.in_ba:8x768*6 linear_attn.out:768x120*6 gate:2000x768*8 up:2000x768*8 "
        "down:768x2000*8 lm_head:999x768*1"),
    "t5": (
        {"model_type": "t5", "d_model": 768, "d_kv": 10, "num_heads": 4, "d_ff": 2000,
         "num_layers": 3, "num_decoder_layers": 2, "vocab_size": 999},
        "q:40x768*2 k:40x768*2 v:40x768*2 o:768x40*2 up:2000x768*2 down:768x2000*2 "
        "cross_attn.q:40x768*2 cross_attn.k:40x768*2 cross_attn.v:40x768*2 cross_attn.o:768x40*2 "
        "encoder.q:40x768*3 encoder.k:40x768*3 encoder.v:40x768*3 encoder.o:768x40*3 "
        "encoder.up:2000x768*3 encoder.down:768x2000*3 lm_head:999x768*1"),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_has_its_own_matrices(tmp_path, family):
    config, expected = FAMILIES[family]
    report = read(write(tmp_path, config))
    assert stored(report) == expected
    assert notes(report, "not_checked") == ""


@pytest.mark.parametrize("nest", ["text_config", "llm_config", "language_config"])
def test_the_language_model_is_found_beside_a_vision_tower(tmp_path, nest):
    config = {"model_type": "both", "hidden_size": 1, "vision_config": CLASSIC, nest: BASE}
    report = read(write(tmp_path, config))
    assert stored(report) == stored(read(DECODER))
    assert "vision_config" in notes(report, "not_checked")


def test_each_default_is_named(tmp_path):
    inner = {"hidden_size": 1024, "intermediate_size": 4000, "num_hidden_layers": 2}
    report = read(write(tmp_path, {"model_type": "gemma3", "text_config": inner}))
    assert stored(report).startswith("q:2048x1024*2 k:1024x1024*2")
    for key in "num_attention_heads", "num_key_value_heads", "head_dim", "vocab_size":
        assert f"{key} is not given" in notes(report, "assumed")
    assert read(DECODER)["notes"] == []


def test_what_is_not_understood_is_named(tmp_path):
    config = {**BASE, "model_type": "novel\x1b[2J", "rms_norm_eps": 1e-5, "mamba_d_state": 16,
              "layer_types": ["mamba"] * 7 + ["full_attention"] * 3, "vocab_size": None,
              "quantization_config": {"quant_method": "new"},
              "time_step_limit": [float("-inf"), float("inf")]}
    path = write(tmp_path, config)
    report = read(path)
    assert layers_of(report)["q_proj"]["count"] == 3
    for word in "novel", "with a gate", "quantization_config":
        assert word in notes(report, "assumed")
    for word in "novel", "mamba_d_state", "7 layers", "vocab_size":
        assert word in notes(report, "not_checked")
    assert "\x1b" not in agent("check", path).stdout


def test_the_lm_head_can_be_in_parts(tmp_path):
    config = write(tmp_path, {**BASE, "vocab_size": 65539})
    assert stored(read(config, "--head-parts", 16)).endswith(
        "lm_head_first:4097x2048*3 lm_head:4096x2048*13")


@pytest.mark.parametrize("change, complaint", [
    ({"hidden_size": None}, "gives no hidden_size"),
    ({"hidden_size": "2048"}, "hidden_size must be a whole number"),
    ({"head_dim": float("nan")}, "head_dim must be a whole number"),
    ({"hidden_size": 0}, "hidden_size must not be 0"),
    ({"intermediate_size": -1}, "intermediate_size must be a whole number"),
    ({"intermediate_size": [8192, 4096]}, "differs from layer to layer"),
    ({"num_hidden_layers": 1e9}, "num_hidden_layers must be"),
    ({"head_dim": None, "num_attention_heads": 7}, "do not divide"),
    ({"head_dim": 2 ** 24}, "q_proj would be"),
    ({"intermediate_size": [8192] * 9 + [0]}, "must list whole numbers"),
    ({"intermediate_size": list(range(1, 201)), "num_hidden_layers": 200}, "different sizes"),
    ({"num_kv_shared_layers": 10}, "must be under the 10 layers"),
    ({"hybrid_override_pattern": "*-"}, "must list all 10"),
    ({"model_type": "nemotron_h"}, "neither hybrid_override_pattern"),
    ({"model_type": "lfm2", "block_ffn_dim_multiplier": -1}, "must be a number above 0"),
    ({"model_type": "openelm", "ffn_multipliers": [1, 2, 3]}, "first and last layers"),
    ({"model_type": "parakeet_ctc"}, "gives no encoder_config"),
    ({"model_type": "novel", "num_attention_heads": None, "architectures": ["NovelModel"]},
     "describes no matrix"),
    ({"num_experts": 4, "num_experts_per_tok": 5}, "only 4 experts"),
    ({"layer_types": ["full_attention"]}, "must list all 10"),
])
def test_a_bad_config_is_refused_by_name(tmp_path, change, complaint):
    path = write(tmp_path, {**BASE, **change})
    done = agent("check", path, status=1)
    assert complaint in done.stderr and path.name in done.stderr and not done.stdout
    assert "the checkpoint or the converted model" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_folder_with_a_config_saved_on_windows(tmp_path, encoding):
    (tmp_path / "config.json").write_text(DECODER.read_text(), encoding, newline="\r\n")
    assert read(tmp_path) == read(DECODER)


# For each real config: the layers on the notch at 16 cores, with their MiB per core.
FFN_AND_ATTENTION = "q:2 kv:1 qkv:3 o:2 {0}gate:{1} {0}up:{1} {0}gate_up:{2} {0}down:{1}"
REAL = {
    "llama-3.2-1b": "gate:2 up:2 gate_up:4 down:2",
    "llama-3.2-3b": "gate:3 up:3 gate_up:6 down:3",
    "llama-3.1-8b": FFN_AND_ATTENTION.format("", 7, 14),
    "qwen3-0.6b": "",
    "qwen3-1.7b": "qkv:1 gate_up:3",
    "qwen3-8b": FFN_AND_ATTENTION.format("", 6, 12),
    "gemma-3-270m.rebuilt": "lm_head:20",
    "gemma-3-1b": "lm_head:36",
    "gemma-3-4b.rebuilt": "",
    "qwen3-30b-a3b": "q:1 o:1",
    "mixtral-8x7b": FFN_AND_ATTENTION.format("expert.", 7, 14),
    "qwen3.5-35b-a3b": "q:2 o:1 linear_attn.in_qkv:2 linear_attn.in_z:1 linear_attn.in_qkvz:3 "
                       "linear_attn.out:1",
    "phi-3.5-mini": "gate:3 up:3 gate_up:6 down:3",
    "gpt2-large": "",
    "deepseek-v3": "kv_b:2 o:14",
}


def on_the_notch(report):
    return " ".join(f"{layer['name']}:{layer['positions'][0]['mib_per_core']}"
                    for layer in report["layers"] if layer["hit"]).replace("_proj", "")


@needs_outside_data
@pytest.mark.parametrize("name", REAL)
def test_real_configs(name, tmp_path):
    config = OUTSIDE_DATA / "configs" / f"{name}.json"
    assert on_the_notch(read(config, *published_table(tmp_path))) == REAL[name]


@needs_outside_data
def test_gemma_3_4b_with_the_shorter_vocabulary(tmp_path):
    config = json.loads((OUTSIDE_DATA / "configs" / "gemma-3-4b.rebuilt.json").read_text())
    config["text_config"]["vocab_size"] = 262144
    words = write(tmp_path, config), *published_table(tmp_path)
    assert on_the_notch(read(*words)) == "lm_head:80"
    assert on_the_notch(read(*words, "--head-parts", 16)) == "lm_head:5"
