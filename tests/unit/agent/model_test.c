#include <criterion/criterion.h>
#include <sodium.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/graph/mil.h"
#include "agent/graph/package.h"
#include "agent/model/pattern.h"
#include "common/base/file.h"
#include "common/base/text.h"

static char path[] = "/tmp/anefleet-blob-XXXXXX";
static Error err;

static void make_file(void)
{
    close(mkstemp(path));
}

static void remove_file(void)
{
    unlink(path);
}

TestSuite(model, .init = make_file, .fini = remove_file);

static Buf written(void)
{
    Buf bytes = buf_new(64 * MIB);

    cr_assert(file_read(path, &bytes, &err));
    return bytes;
}

static void expect_bytes(Buf bytes, size_t size, const char *sha256)
{
    uint8_t digest[crypto_hash_sha256_BYTES];
    char hex[2 * sizeof digest + 1];

    crypto_hash_sha256(digest, (const uint8_t *)bytes.data, bytes.size);
    text_to_hex(hex, digest, sizeof digest);
    cr_expect_eq(bytes.size, size);
    cr_expect_str_eq(hex, sha256);
    buf_free(&bytes);
}

static void expect_file(BlobFile *file, size_t size, const char *sha256)
{
    cr_assert(blob_close(file, &err));
    expect_bytes(written(), size, sha256);
}

static void add_counting(BlobFile *file, size_t count)
{
    static const Half one_to_fifteen[] = {0x3C00, 0x4000, 0x4200, 0x4400, 0x4500,
                                          0x4600, 0x4700, 0x4800, 0x4880, 0x4900,
                                          0x4980, 0x4A00, 0x4A80, 0x4B00, 0x4B80};

    blob_begin(file, BLOB_FP16, count * sizeof(Half), 0);
    blob_add(file, one_to_fifteen, count * sizeof(Half));
}

/* The digests are those of the files that coremltools' own writer makes. */
Test(model, small_blobs_match_coremltools)
{
    BlobFile file;

    cr_assert(blob_create(&file, path, &err));
    add_counting(&file, 15);
    expect_file(&file, 158, "d8fc5d3db8c0e240b0873252588db3ff6d3ed263f0041df1d40bc892bc8470b8");
    cr_assert(blob_create(&file, path, &err));
    add_counting(&file, 15);
    add_counting(&file, 4);
    expect_file(&file, 264, "0cbbdb1d4fbffb2acc4c9a16f478b58b3354b24424d79c947cc7a7c41d58c89a");
}

static void expect_constant_matrix(size_t cin, size_t size, const char *sha256)
{
    Half row[2048];
    BlobFile file;

    for (size_t i = 0; i < cin; i++)
        row[i] = 0x1419;
    cr_assert(blob_create(&file, path, &err));
    blob_begin(&file, BLOB_FP16, 4096 * cin * sizeof *row, 0);
    for (int i = 0; i < 4096; i++)
        blob_add(&file, row, cin * sizeof *row);
    expect_file(&file, size, sha256);
}

Test(model, stock_blobs_match_coremltools)
{
    expect_constant_matrix(2016, 16515200,
                           "7b3989cbe23e6eed03b2ad02f10af235a39546a4feaa8a96b8c9d27543d780fa");
    expect_constant_matrix(2048, 16777344,
                           "d82c25ff148fb9f3c9b930e77d5794bc6387bd3a7147f710dd26484407fae112");
}

Test(model, the_stock_package_is_the_one_that_coremltools_makes)
{
    const Model model = {conv_whole(shape_of(4096, 2048, KIND_FP16)), DIALECT_IOS18, 0xBEEF};
    Buf bytes = buf_new(MIB);

    cr_assert(package_add_specification(&model, &bytes, &err));
    expect_bytes(bytes, 1234, "f48a7730e6e5694870fc9a9daf94e68b4e2670df585faabfc1dca59f467873af");
}

Test(model, records_fall_where_a_real_model_has_them)
{
    static const uint64_t real[] = {64, 8320, 8512, 16768, 16960, 25216};

    for (size_t i = 0; i + 1 < COUNT_OF(real); i++)
        cr_expect_eq(blob_next_record(real[i], i % 2 ? 128 : 8192), real[i + 1]);
}

Test(model, a_full_disk_is_an_error)
{
    const Model model = {conv_whole(shape_of(64, 64, KIND_FP16)), DIALECT_IOS18, 1};

    if (!file_exists("/dev/full"))
        cr_skip_test("there is no /dev/full");
    cr_expect_not(model_write_weights(&model, "/dev/full", &err));
    cr_expect_str_eq(err.code, "unwritable");
}

static void expect_mil(Dialect dialect, const char *expected)
{
    const Model model = {conv_whole(shape_of(4096, 2048, KIND_FP16)), dialect, 0xBEEF};
    Buf text = buf_new(MIB);

    cr_assert(mil_add_text(&model, &text, &err));
    cr_expect_str_eq(buf_text(&text), expected);
    buf_free(&text);
}

Test(model, the_current_dialect_is_spelt_as_the_compiler_spells_it)
{
    expect_mil(
        DIALECT_IOS18,
        "program(1.3)\n"
        "[buildInfo = dict<string, string>({{\"coremlc-component-MIL\", \"3510.2.1\"}, "
        "{\"coremlc-version\", \"3505.4.1\"}, {\"coremltools-component-milinternal\", \"\"}, "
        "{\"coremltools-version\", \"9.0\"}})]\n"
        "{\n"
        "    func main<ios18>(tensor<fp16, [1, 2048, 1, 1]> x) {\n"
        "        tensor<fp16, [4096, 2048, 1, 1]> conv_0_weight_beef = const()[name = "
        "string(\"conv_0_weight_beef\"), val = tensor<fp16, [4096, 2048, 1, 1]>(BLOBFILE(path = "
        "string(\"@model_path/weights/weight.bin\"), offset = uint64(64)))];\n"
        "        string conv_0_pad_type_0 = const()[name = "
        "string(\"conv_0_pad_type_0\"), val = string(\"valid\")];\n"
        "        tensor<int32, [2]> conv_0_strides_0 = const()[name = "
        "string(\"conv_0_strides_0\"), val = tensor<int32, [2]>([1, 1])];\n"
        "        tensor<int32, [4]> conv_0_pad_0 = const()[name = "
        "string(\"conv_0_pad_0\"), val = tensor<int32, [4]>([0, 0, 0, 0])];\n"
        "        tensor<int32, [2]> conv_0_dilations_0 = const()[name = "
        "string(\"conv_0_dilations_0\"), val = tensor<int32, [2]>([1, 1])];\n"
        "        int32 conv_0_groups_0 = const()[name = "
        "string(\"conv_0_groups_0\"), val = int32(1)];\n"
        "        tensor<fp16, [1, 4096, 1, 1]> y = conv(dilations = conv_0_dilations_0, "
        "groups = conv_0_groups_0, pad = conv_0_pad_0, pad_type = conv_0_pad_type_0, "
        "strides = conv_0_strides_0, weight = conv_0_weight_beef, x = x)[name = string(\"y\")];\n"
        "    } -> (y);\n"
        "}\n");
}

Test(model, the_older_dialect_has_no_short_scalars)
{
    static const char *const absent[] = {"string(", "int32(", "uint64(", "bool(", "fp16(",
                                         "int8(",   "ios18",  "uint4",   "1.3"};

    for (Kind kind = KIND_FP16; kind < KIND_UNKNOWN; kind++) {
        Model model = {conv_whole(shape_of(256, 256, kind)), DIALECT_IOS16, 1};
        Buf text = buf_new(MIB);

        model.conv.shape.parts = conv_is_split(&model.conv) ? 3 : 1;
        if (!conv_validate(&model.conv, &err))
            continue;
        cr_assert(mil_add_text(&model, &text, &err));
        cr_expect(
            text_starts_with(text.data, "program(1.0)\n[buildInfo = dict<tensor<string, []>"));
        for (size_t i = 0; i < COUNT_OF(absent); i++)
            cr_expect_null(strstr(text.data, absent[i]), "%s has %s", kind_name(kind), absent[i]);
        buf_free(&text);
    }
}

static double stored_weight(Kind kind, const uint8_t *data, size_t index)
{
    Half half;

    if (kind == KIND_INT8)
        return (int8_t)data[index] * half_to_double(PATTERN_INT8_SCALE);
    if (kind == KIND_LUT4)
        return half_to_double(pattern_palette[data[index / 2] >> index % 2 * 4 & 0xF]);
    memcpy(&half, data + index * sizeof half, sizeof half);
    return half_to_double(half);
}

/* Multiplies the weights in the file by the input, the slow way. */
static void expect_function(Conv conv, Conv like)
{
    const Model model = {conv, DIALECT_IOS18, 7};
    const ModelBlobs blobs = model_blobs(&model);
    double sums[512] = {0}, expected[512];
    Half input[512];

    cr_assert(conv_validate(&conv, &err) && model_write_weights(&model, path, &err));
    pattern_input(&conv, model.seed, input);
    pattern_expected(&like, model.seed, expected);

    Buf file = written();
    for (uint32_t i = 0; i < conv.shape.parts; i++) {
        const ConvPart part = conv_part(&conv, i);
        const uint8_t *data = (const uint8_t *)file.data + blobs.items[i].record + 64;
        for (size_t at = 0; at < (size_t)part.rows * part.columns; at++) {
            const double weight = stored_weight(conv.shape.kind, data, at);
            cr_assert(conv_is_compressed(&conv) ? weight != 0 : fabs(weight) == 1);
            sums[part.first_row + at / part.columns] +=
                weight * half_to_double(input[part.first_column + at % part.columns]);
        }
    }
    cr_expect_arr_eq(sums, expected, like.shape.cout * sizeof *sums, "%s",
                     kind_name(conv.shape.kind));
    buf_free(&file);
}

Test(model, every_fix_computes_the_function_of_the_whole)
{
    const Conv whole = conv_whole(shape_of(200, 300, KIND_FP16));

    expect_function(whole, whole);
    expect_function((Conv){{232, 340, KIND_FP16, 1, 1}, 300, false}, whole);
    for (uint32_t parts = 2; parts <= 3; parts++) {
        expect_function((Conv){{200, 300, KIND_SPLIT_COUT, parts, 1}, 300, false}, whole);
        expect_function((Conv){{200, 300, KIND_SPLIT_CIN, parts, 1}, 300, false}, whole);
    }
}

Test(model, compressed_weights_give_the_expected_output)
{
    const Conv int8 = conv_whole(shape_of(50, 302, KIND_INT8));

    expect_function(int8, int8);
    expect_function(conv_whole(shape_of(50, 302, KIND_LUT4)), int8);
}

Test(model, outputs_look_random_and_depend_on_the_seed)
{
    static double first[4096], second[4096];
    const Conv conv = conv_whole(shape_of(4096, 2048, KIND_FP16));
    double squares = 0, products = 0;

    pattern_expected(&conv, 1, first);
    pattern_expected(&conv, 2, second);
    for (size_t i = 0; i < COUNT_OF(first); i++) {
        squares += first[i] * first[i];
        products += first[i] * second[i];
    }
    cr_expect_float_eq(squares / 4096, 2048, 200);
    cr_expect_float_eq(products / squares, 0, 0.06);
}

Test(model, halfs_decode)
{
    cr_expect_eq(half_to_double(HALF_MINUS_ONE), -1);
    cr_expect_eq(half_to_double(0x7BFF), 65504);
    cr_expect_eq(half_to_double(0x0001), 0x1p-24);
    cr_expect(isinf(half_to_double(0xFC00)) && isnan(half_to_double(HALF_POISON)));
}
