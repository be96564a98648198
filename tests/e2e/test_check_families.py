"""`check`: heads, hybrids and other families whose configs do not state their matrices plainly."""
import json

import pytest

from support.checking import check, layers_of, write
from support.programs import OUTSIDE_DATA, needs_outside_data

SMALL = {"hidden_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2,
         "num_hidden_layers": 4, "intermediate_size": 300, "vocab_size": 999}
T5 = {"model_type": "t5", "d_model": 64, "d_ff": 300, "num_heads": 4, "num_layers": 3,
      "num_decoder_layers": 2, "vocab_size": 999}
WHISPER = {"model_type": "whisper", "d_model": 64, "encoder_layers": 3, "decoder_layers": 2,
           "num_hidden_layers": 3, "encoder_attention_heads": 4, "decoder_attention_heads": 4,
           "encoder_ffn_dim": 300, "decoder_ffn_dim": 300, "vocab_size": 999,
           "median_filter_width": 7}
CONFORMER = {"hidden_size": 64, "intermediate_size": 300, "num_hidden_layers": 3,
             "num_attention_heads": 4, "num_mel_bins": 128, "subsampling_conv_channels": 10}
EXECUTORCH = {"dim": 64, "n_heads": 4, "n_kv_heads": 2, "n_layers": 4, "vocab_size": 999}


@pytest.fixture
def read(tmp_path):
    return lambda config: check(write(tmp_path, config), "--chip", "M4 Pro")


def stored(report):
    """The layers of the checkpoint, each as name:COUTxCIN*count."""
    return [f"{layer['name'].removesuffix('_proj')}:{layer['cout']}x{layer['cin']}*{layer['count']}"
            for layer in report["layers"] if not layer["optional"]]


def notes(report, kind):
    return " ".join(note["text"] for note in report["notes"] if note["kind"] == kind)


def attention(count):
    return f"q:64x64*{count} k:32x64*{count} v:32x64*{count} o:64x64*{count} "


def gated(width, count, prefix=""):
    return (f"{prefix}gate:{width}x64*{count} {prefix}up:{width}x64*{count} "
            f"{prefix}down:64x{width}*{count} ")


HEAD = "lm_head:999x64*1"
CONV = "conv.in:192x64*3 conv.out:64x64*3 "
ENCODER = ("encoder.subsampling.pointwise_conv:10x10*2 encoder.subsampling.linear:64x160*1 "
           "encoder.q:64x64*3 encoder.k:64x64*3 encoder.v:64x64*3 encoder.o:64x64*3 "
           "encoder.relative_k:64x64*3 encoder.conv.pointwise_conv1:128x64*3 "
           "encoder.conv.pointwise_conv2:64x64*3 encoder.up:300x64*6 encoder.down:64x300*6 ")
MAMBA2 = {"mamba_n_heads": 8, "mamba_d_state": 10, "mamba_d_conv": 4, "mamba_d_head": 16}
GEMMA4 = {**SMALL, "model_type": "gemma4_text", "head_dim": 16, "hidden_size_per_layer_input": 0,
          "layer_types": ["sliding_attention", "full_attention"] * 2}
K_IS_V = attention(2) + "full_attn.q:160x64*2 full_attn.k:40x64*2 full_attn.o:64x160*2 "

FAMILIES = {
    "lfm2, block_ff_dim wins and is adjusted": (
        {**SMALL, "model_type": "lfm2", "block_ff_dim": 600, "block_multiple_of": 32,
         "block_ffn_dim_multiplier": 1.5, "full_attn_idxs": [2], "conv_L_cache": 3, "conv_dim": 64},
        attention(1) + CONV + gated(608, 4) + HEAD),
    "lfm2, not adjusted": (
        {**SMALL, "model_type": "lfm2", "block_auto_adjust_ff_dim": False,
         "layer_types": ["conv"] * 3 + ["full_attention"]},
        attention(1) + CONV + gated(300, 4) + HEAD),
    "lfm2 with experts": (
        {**SMALL, "model_type": "lfm2_moe", "layer_types": ["conv"] * 3 + ["full_attention"],
         "num_dense_layers": 1, "num_experts": 5, "num_experts_per_tok": 2,
         "moe_intermediate_size": 20, "use_expert_bias": True},
        attention(1) + CONV + gated(300, 1) + "router:5x64*3 " + gated(20, 15, "expert.") + HEAD),
    "gemma 4, shared K and V": (
        {**GEMMA4, "global_head_dim": 40, "num_kv_shared_layers": 2, "use_double_wide_mlp": True,
         "hidden_size_per_layer_input": 8},
        attention(1) + "full_attn.q:160x64*1 full_attn.k:80x64*1 full_attn.v:80x64*1 "
        "full_attn.o:64x160*1 shared_kv.q:64x64*1 shared_kv.o:64x64*1 "
        "full_attn.shared_kv.q:160x64*1 full_attn.shared_kv.o:64x160*1 "
        + gated(300, 2) + gated(600, 2, "wide.") + "per_layer_input_gate:8x64*4 "
        "per_layer_projection:64x8*4 per_layer_model_projection:32x64*1 " + HEAD),
    "gemma 4, experts beside the dense block": (
        {**GEMMA4, "global_head_dim": 40, "attention_k_eq_v": True, "enable_moe_block": True,
         "num_global_key_value_heads": 1, "num_experts": 5, "top_k_experts": 2,
         "moe_intermediate_size": 20},
        K_IS_V + gated(300, 4) + "router:5x64*4 expert.gate_up:40x64*20 expert.down:64x20*20 "
        + HEAD),
    "gemma 4, as transformers 5 saves it": (
        {**GEMMA4, "attention_k_eq_v": True, "num_experts": 5, "per_layer_config": {
            layer: {"head_dim": 40, "num_key_value_heads": 1} for layer in ("01", "03")}},
        K_IS_V + gated(300, 4) + HEAD),
    "openelm": (
        {"model_type": "openelm", "model_dim": 64, "head_dim": 8, "num_transformer_layers": 3,
         "num_query_heads": [4, 4, 8], "num_kv_heads": [1, 1, 2], "qkv_multipliers": [0.5, 1],
         "ffn_multipliers": [0.5, 0.6, 4], "ffn_dim_divisor": 32, "vocab_size": 999},
        "layer_0.qkv:48x64*2 layer_0.o:64x32*2 layer_2.qkv:96x64*1 layer_2.o:64x64*1 "
        "layer_0.gate_up:64x64*1 layer_0.down:64x32*1 layer_1.gate_up:128x64*1 "
        "layer_1.down:64x64*1 layer_2.gate_up:512x64*1 layer_2.down:64x256*1 " + HEAD),
    "nemotron-h": (
        {**SMALL, "model_type": "nemotron_h", "hybrid_override_pattern": "M*-E", "head_dim": 16,
         "mamba_num_heads": 6, "mamba_head_dim": 10, "n_groups": 2, "ssm_state_size": 5,
         "n_routed_experts": 5, "num_experts_per_tok": 2, "moe_intermediate_size": 20,
         "moe_latent_size": 12, "moe_shared_expert_intermediate_size": 30},
        attention(1) + "mamba.in:146x64*1 mamba.out:64x60*1 up:300x64*1 down:64x300*1 "
        "router:5x64*1 latent_in:12x64*1 latent_out:64x12*1 expert.up:20x12*5 expert.down:12x20*5 "
        "shared_expert.up:30x64*1 shared_expert.down:64x30*1 " + HEAD),
    "granite hybrid without experts": (
        {**SMALL, **MAMBA2, "model_type": "granitemoehybrid", "num_local_experts": 0,
         "shared_intermediate_size": 100, "layer_types": ["mamba"] * 3 + ["attention"],
         "residual_multiplier": 0.22},
        attention(1) + "mamba.in:284x64*3 mamba.out:64x128*3 gate_up:200x64*4 down:64x100*4 "
        + HEAD),
    "bamba": (
        {**SMALL, **MAMBA2, "model_type": "bamba", "attn_layer_indices": [1]},
        attention(1) + "mamba.in:284x64*3 mamba.out:64x128*3 " + gated(300, 4) + HEAD),
    "jamba": (
        {**SMALL, "model_type": "jamba", "attn_layer_period": 4, "attn_layer_offset": 2,
         "num_experts": 5, "num_experts_per_tok": 2, "mamba_dt_rank": "auto"},
        attention(1) + "mamba.in:256x64*3 mamba.x:36x128*3 mamba.dt:128x4*3 mamba.out:64x128*3 "
        + gated(300, 2) + "router:5x64*2 " + gated(300, 10, "expert.") + HEAD),
    "parakeet, ctc": (
        {"model_type": "parakeet_ctc", "vocab_size": 99, "encoder_config": CONFORMER},
        ENCODER + "ctc_head:99x64*1"),
    "parakeet, tdt": (
        {"model_type": "parakeet_tdt", "vocab_size": 99, "encoder_config": CONFORMER,
         "decoder_hidden_size": 20, "num_decoder_layers": 2, "durations": [0, 1, 2]},
        ENCODER + "encoder_projector:20x64*1 decoder.lstm_input:80x20*2 "
        "decoder.lstm_hidden:80x20*2 decoder.projector:20x20*1 joint.head:102x20*1"),
    "executorch, a width to work out": (
        {**EXECUTORCH, "ffn_dim_multiplier": 1.5, "multiple_of": 100},
        attention(4) + gated(300, 4) + HEAD),
    "executorch, gated Q and convolutions": (
        {**EXECUTORCH, "hidden_dim": 200, "ffn_dim_multiplier": 1, "use_q_gate": True,
         "layer_types": ["conv", "conv", "skip_attention", "full_attention"]},
        "q:128x64*1 k:32x64*1 v:32x64*1 o:64x64*1 conv.b:64x64*2 conv.c:64x64*2 conv.x:64x64*2 "
        "conv.out:64x64*2 " + gated(200, 4) + HEAD),
    "executorch, experts and no output": (
        {**EXECUTORCH, "hidden_dim": 200, "moe": True, "num_activated_experts": 2,
         "apply_output": False},
        attention(4) + "router:8x64*4 " + gated(200, 32, "expert.")),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_read_in_full(read, family):
    config, expected = FAMILIES[family]
    report = read(config)
    assert stored(report) == expected.split()
    assert notes(report, "not_checked") == ""


def test_openelm_works_out_what_its_file_does_not_list(read):
    short = {"model_type": "openelm", "model_dim": 1280, "head_dim": 64, "num_gqa_groups": 4,
             "num_transformer_layers": 16, "qkv_multipliers": [0.5, 1], "ffn_multipliers": [0.5, 4]}
    listed = {**short, "num_query_heads": [12] * 5 + [16] * 7 + [20] * 4,
              "num_kv_heads": [3] * 5 + [4] * 7 + [5] * 4,
              "ffn_multipliers": [round(0.5 + 3.5 * layer / 15, 2) for layer in range(16)]}
    assert stored(read(short)) == stored(read(listed))
    assert "layer_5.qkv:1536x1280*7" in stored(read(short))


@pytest.mark.parametrize("model_type, name, last, complete", [
    ("llama", "LlamaForCausalLM", "lm_head", True),
    ("gemma3_text", "Gemma3TextModel", "down_proj", True),
    ("qwen3", "Qwen3ForSequenceClassification", "score", True),
    ("qwen2", "Qwen2ForRewardModel", "down_proj", False),
    ("qwen2", "Novelty", "lm_head", False),
    ("chatglm", "ChatGLMModel", "lm_head", True),
    ("xlm-roberta", "XLMRobertaModel", "down_proj", False),
    ("xlm-roberta", "XLMRobertaForMaskedLM", "lm_head", True),
    ("modernbert", "ModernBertModel", "down_proj", True),
    ("bert", "BertForPreTraining", "lm_head", True),
    ("electra", "ElectraForPreTraining", "project_in", False),
    ("clip_text_model", "CLIPTextModel", "down_proj", False),
    ("novel", "NovelForCausalLM", "lm_head", False),
])
def test_the_class_decides_the_head(read, model_type, name, last, complete):
    report = read({**SMALL, "model_type": model_type, "architectures": [name]})
    assert report["layers"][-1]["name"] == last
    assert (notes(report, "not_checked") == "") == complete


def test_a_wrapper_leaves_the_head_to_its_language_model(read):
    inner = {**SMALL, "model_type": "qwen2", "architectures": ["Qwen2ForCausalLM"]}
    assert HEAD in stored(read({"architectures": ["ChatModel"], "llm_config": inner}))
    assert HEAD not in stored(read({"architectures": ["ChatForRetrieval"], "llm_config": inner}))


@pytest.mark.parametrize("config, name, parts", [
    (T5, "T5EncoderModel", {"encoder.q_proj"}),
    (T5, "T5Model", {"encoder.q_proj", "q_proj"}),
    (WHISPER, "WhisperForCausalLM", {"q_proj", "lm_head"}),
    (WHISPER, "WhisperForConditionalGeneration", {"encoder.q_proj", "q_proj", "lm_head"}),
])
def test_the_class_decides_the_halves(read, config, name, parts):
    report = read({**config, "architectures": [name], "is_encoder_decoder": True})
    assert set(layers_of(report)) & {"encoder.q_proj", "q_proj", "lm_head"} == parts
    assert notes(report, "not_checked") == ""


@pytest.mark.parametrize("config, key, layer", [
    ({**SMALL, "model_type": "gpt_oss"}, "head_dim", "q:256x64*4"),
    ({**SMALL, "model_type": "mixtral"}, "num_experts", "router:8x64*4"),
    ({**SMALL, "model_type": "glm4", "num_key_value_heads": ...}, "num_key_value_heads",
     "k:256x64*4"),
    ({**T5, "model_type": "mt5"}, "head_dim", "q:256x64*2"),
    ({**SMALL, "model_type": "lfm2"}, "block_auto_adjust_ff_dim", "up:256x64*4"),
])
def test_a_default_is_that_of_transformers(read, config, key, layer):
    report = read({name: value for name, value in config.items() if value is not ...})
    assert layer in stored(report)
    assert f"{key} is not given" in notes(report, "assumed")


@pytest.mark.parametrize("change, key", [
    ({"num_experts": 4}, "num_experts_per_tok"), ({"num_hidden_layers": None}, "num_hidden_layers"),
])
def test_a_key_that_only_counts_blocks_no_verdict(read, change, key):
    report = read({**SMALL, "model_type": "olmo", **change})
    assert HEAD in stored(report) and notes(report, "not_checked") == ""
    assert any(key in note["text"] and "no estimate" in note["text"] for note in report["notes"])


@pytest.mark.parametrize("config, names", [
    ({"model_type": "mamba", "architectures": ["MambaForCausalLM"], "hidden_size": 64,
      "intermediate_size": 128, "state_size": 16, "vocab_size": 999}, ["lm_head"]),
    ({"model_type": "vit", "hidden_size": 64, "num_attention_heads": 7, "num_hidden_layers": 2,
      "mlp_ratio": 2.5}, ["up_proj", "down_proj"]),
])
def test_an_unknown_type_is_answered_in_part(read, config, names):
    report = read(config)
    assert list(layers_of(report)) == names
    assert f"{config['model_type']} is not known" in notes(report, "not_checked")


def test_a_gate_that_the_family_lacks_is_named(read):
    config = {**SMALL, "model_type": "distilbert", "feed_forward_type": "geglu"}
    assert "feed_forward_type" in notes(read(config), "not_checked")


def groups(*bits):
    return {"config_groups": {f"group_{n}": {"weights": {"num_bits": n}} for n in bits}}


@pytest.mark.parametrize("scheme, told", [
    ({"bits": 4}, True), ({"load_in_8bit": True}, True), ({"quant_method": "fp8"}, False),
    ({"quant_algo": "W4A16_AWQ"}, True), (groups(4), True),
    (groups(4, 8), False), ({"bits": 99}, False), ({"quant_method": "new"}, False),
])
def test_bits_that_cannot_be_told_are_named(read, scheme, told):
    report = read({**SMALL, "model_type": "llama", "quantization_config": scheme})
    assert ("unless --bits is given" not in notes(report, "assumed")) == told
    assert notes(report, "not_checked") == ""


@needs_outside_data
@pytest.mark.parametrize("name, layers, unread", [
    ("Nemotron-H-56B-Base-8K", "q:8192x8192*10 mamba.in:37120x8192*54 up:32768x8192*54", ""),
    ("gemma-4-26B-A4B", "full_attn.q:8192x2816*5 expert.down:2816x704*3840", "vision_config"),
    ("gemma4-e2b", "up:6144x1536*15 wide.up:12288x1536*20", "audio_config"),
    ("lfm2.5-1.2b.params", "gate:8192x2048*16 conv.out:2048x2048*10", ""),
    ("qwen3.5-2b.params", "q:4096x2048*6 gate:6144x2048*24", ""),
])
def test_real_configs(read, name, layers, unread):
    report = read(json.loads((OUTSIDE_DATA / "models" / "configs" / f"{name}.json").read_text()))
    assert set(layers.split()) <= set(stored(report))
    assert notes(report, "not_checked") == (
        unread and f"{unread} is not read, and its layers are not listed.")
