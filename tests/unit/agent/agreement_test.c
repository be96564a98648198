#include <criterion/criterion.h>
#include <math.h>

#include "agent/engine/agreement.h"

Test(tensor, the_seeded_input_is_the_same_in_every_precision_and_however_it_is_padded)
{
    enum { ROWS = 5, COLUMNS = 7, COUNT = ROWS * COLUMNS };
    uint8_t padded[ROWS * 64];
    float dense[COUNT], other[COUNT];
    const TensorView halfs = {padded, ELEMENT_FP16, 3, {ROWS, 1, COLUMNS + 2}, {64, 0, 2}};
    TensorView floats = {
        (uint8_t *)dense, ELEMENT_FP32, 2, {ROWS, COLUMNS}, {sizeof(float[COLUMNS]), 4}};
    double sum = 0;

    tensor_fill(&halfs, 1);
    tensor_fill(&floats, 1);
    floats.bytes = (uint8_t *)other;
    tensor_fill(&floats, 2);
    for (size_t i = 0; i < COUNT; i++) {
        cr_expect_eq(tensor_get(&halfs, i + i / COLUMNS * 2), dense[i]);
        cr_expect(fabsf(dense[i]) >= 0.25f && fabsf(dense[i]) < 1);
        sum += dense[i];
    }
    cr_expect_lt(fabs(sum), COUNT / 3.0, "the signs are mixed");
    cr_expect_neq(dense[1], dense[COLUMNS], "and it is not symmetric");
    cr_expect_arr_neq(dense, other, sizeof dense);
}

Test(tensor, no_seeded_integer_is_zero)
{
    static uint8_t bytes[4 * 4096];

    for (Element element = ELEMENT_INT8; element < ELEMENT_COUNT; element++) {
        const TensorView view = {bytes, element, 1, {4096}, {4}};
        tensor_fill(&view, 3);
        for (size_t i = 0; i < 4096; i++)
            cr_assert_neq(tensor_get(&view, i), 0);
    }
}

static Outputs outputs_of(size_t rows, size_t columns, float *values)
{
    Outputs outputs = {0};

    agreement_keep(
        &(TensorView){(uint8_t *)values, ELEMENT_FP32, 2, {rows, columns}, {4 * columns, 4}},
        &outputs);
    return outputs;
}

Test(agreement, outputs_are_judged_against_the_baseline)
{
    static struct {
        size_t rows, columns;
        float values[8];
        AgreementKind kind;
    } cases[] = {
        {2, 2, {3, 4, -3, 4}, AGREEMENT_AGREE},
        {2, 2, {3, 4, -3, 4.3f}, AGREEMENT_AGREE},
        {1, 4, {3, 4, -3, 4}, AGREEMENT_OTHER_SHAPE},
        {2, 2, {3, 4, -3, 4.5f}, AGREEMENT_DIFFER},
        {2, 3, {3, 4, 9, -3, 4, 9}, AGREEMENT_AGREE},
        {3, 2, {3, 4, -3, 4, 9, 9}, AGREEMENT_AGREE},
        {1, 2, {3, 4}, AGREEMENT_OTHER_SHAPE},
        {4, 2, {3, 4, -3, 4, 9, 9, 9, 9}, AGREEMENT_OTHER_SHAPE},
        {2, 2, {0}, AGREEMENT_ALL_ZERO},
        {2, 2, {3, 4, -3, NAN}, AGREEMENT_NOT_FINITE},
    };
    Outputs baseline = outputs_of(2, 2, cases[0].values), none = {0};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Outputs own = outputs_of(cases[i].rows, cases[i].columns, cases[i].values);
        cr_expect_eq(agreement_judge(&own, &baseline).kind, cases[i].kind, "case %zu", i);
        agreement_free(&own);
    }
    cr_expect_eq(agreement_judge(&baseline, &baseline).kind, AGREEMENT_BASELINE);
    cr_expect_eq(agreement_judge(&none, &baseline).kind, AGREEMENT_UNREAD);
    agreement_free(&baseline);
}

Test(agreement, a_model_of_zeros_is_no_baseline)
{
    Outputs a = outputs_of(1, 2, (float[]){0, 0});

    cr_expect_eq(agreement_judge(&a, &a).kind, AGREEMENT_ALL_ZERO);
    agreement_free(&a);
}
