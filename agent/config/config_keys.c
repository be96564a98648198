#include "agent/config/config_keys.h"

#include <string.h>

/* Far above any real model, and low enough that no product of counts overflows 32 bits. */
enum { SIZE = SHAPE_MAX_CHANNELS, LAYERS = CONFIG_MAX_LAYERS, EXPERTS = 65536 };

const KeyNames config_keys[KEY_COUNT] = {
    [KEY_HIDDEN] = {{"hidden_size", "n_embd", "n_embed", "d_model", "dim", "model_dim"}, SIZE},
    [KEY_LAYERS] = {{"num_hidden_layers", "n_layer", "n_layers", "num_layers"}, LAYERS},
    [KEY_VOCABULARY] = {{"vocab_size", "padded_vocab_size", "n_vocab"}, SIZE},
    [KEY_EMBEDDING] = {{"word_embed_proj_dim"}, SIZE},
    [KEY_HEADS] = {{"num_attention_heads", "n_head", "n_heads", "num_heads",
                    "decoder_attention_heads"},
                   SIZE},
    [KEY_KV_HEADS] = {{"num_key_value_heads", "num_kv_heads", "n_head_kv", "n_kv_heads",
                       "multi_query_group_num"},
                      SIZE},
    [KEY_HEAD_DIM] = {{"head_dim", "kv_channels", "d_kv", "attention_head_dim"}, SIZE},
    [KEY_VALUE_DIM] = {{"v_head_dim"}, SIZE},
    [KEY_Q_RANK] = {{"q_lora_rank"}, SIZE},
    [KEY_KV_RANK] = {{"kv_lora_rank"}, SIZE},
    [KEY_NOPE_DIM] = {{"qk_nope_head_dim"}, SIZE},
    [KEY_ROPE_DIM] = {{"qk_rope_head_dim"}, SIZE},
    [KEY_FULL_ATTENTION_INTERVAL] = {{"full_attention_interval"}, LAYERS},
    [KEY_LINEAR_KEY_HEADS] = {{"linear_num_key_heads"}, SIZE},
    [KEY_LINEAR_KEY_DIM] = {{"linear_key_head_dim"}, SIZE},
    [KEY_LINEAR_VALUE_HEADS] = {{"linear_num_value_heads"}, SIZE},
    [KEY_LINEAR_VALUE_DIM] = {{"linear_value_head_dim"}, SIZE},
    [KEY_FFN] = {{"intermediate_size", "n_inner", "ffn_dim", "ffn_hidden_size", "d_ff",
                  "decoder_ffn_dim", "hidden_dim"},
                 SIZE},
    [KEY_FFN_RATIO] = {{"expansion_ratio", "mlp_ratio"}, SIZE},
    [KEY_DENSE_FFN] = {{"intermediate_size_mlp"}, SIZE},
    [KEY_EXPERTS] = {{"num_experts", "num_local_experts", "n_routed_experts", "moe_num_experts"},
                     EXPERTS},
    [KEY_ACTIVE_EXPERTS] = {{"num_experts_per_tok", "num_experts_per_token", "experts_per_token",
                             "num_selected_experts", "moe_topk", "moe_k"},
                            EXPERTS},
    [KEY_EXPERT_FFN] = {{"moe_intermediate_size", "expert_intermediate_size"}, SIZE},
    [KEY_SHARED_EXPERTS] = {{"n_shared_experts", "num_shared_experts", "moe_num_shared_experts"},
                            EXPERTS},
    [KEY_SHARED_FFN] = {{"shared_expert_intermediate_size", "shared_intermediate_size"}, SIZE},
    [KEY_LEADING_DENSE_LAYERS] = {{"first_k_dense_replace", "num_dense_layers",
                                   "moe_layer_start_index"},
                                  LAYERS},
    [KEY_SPARSE_STEP] = {{"decoder_sparse_step", "interleave_moe_layer_step"}, LAYERS},
    [KEY_SPARSE_FREQUENCY] = {{"moe_layer_freq"}, LAYERS},
    [KEY_DECODER_LAYERS] = {{"decoder_layers", "num_decoder_layers", "num_layers"}, LAYERS},
    [KEY_ENCODER_LAYERS] = {{"encoder_layers", "num_layers", "num_hidden_layers"}, LAYERS},
    [KEY_ENCODER_HEADS] = {{"encoder_attention_heads", "num_heads"}, SIZE},
    [KEY_ENCODER_FFN] = {{"encoder_ffn_dim", "d_ff"}, SIZE},
};

/* A name that holds one of these is suspect, unless it also holds one of the next. */
static const char *const suspect_words[] = {
    "_size", "_dim", "_rank", "_ratio", "_mult", "_width", "expert",    "heads",   "layers", "moe",
    "mamba", "ssm",  "conv",  "lora",   "cross", "hybrid", "per_layer", "pattern", "period",
};
static const char *const harmless_words[] = {
    "window",
    "chunk",
    "rotary",
    "rope",
    "kernel",
    "dropout",
    "type_vocab",
    "ep_size",
    "dtype",
    "loss",
    "attention_pattern",
    "max_",
    "batch_size",
    "patch",
    "image_size",
    "scaling",
    "pruned",
    "attention_layers",
};

static bool holds_any(const char *name, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(name, words[i]))
            return true;
    return false;
}

bool config_key_may_shape_weights(const char *name)
{
    return holds_any(name, suspect_words, COUNT_OF(suspect_words)) &&
           !holds_any(name, harmless_words, COUNT_OF(harmless_words));
}
