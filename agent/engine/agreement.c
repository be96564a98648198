#include "agent/engine/agreement.h"

#include <math.h>
#include <string.h>

const char *const agreement_names[AGREEMENT_COUNT] = {
    "baseline", "agree", "differ", "other_shape", "all_zero", "not_finite", "unread"};

void agreement_keep(const TensorView *view, void *outputs)
{
    Outputs *kept = outputs;
    const size_t count = tensor_count(view), size = tensor_element_size(view->element);
    TensorView copy = tensor_squeeze(view);

    for (size_t axis = copy.rank, stride = size; axis-- > 0; stride *= copy.sizes[axis])
        copy.strides[axis] = stride;
    copy.bytes = calloc(count + 1, size);
    if (!copy.bytes || !vec_append(&kept->views, copy)) {
        free(copy.bytes);
        kept->out_of_memory = true;
        return;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(copy.bytes + i * size, view->bytes + tensor_offset(view, i), size);
}

void agreement_free(Outputs *outputs)
{
    for (size_t i = 0; i < outputs->views.count; i++)
        free(outputs->views.items[i].bytes);
    vec_free(&outputs->views);
}

/* What the outputs show by themselves, or AGREEMENT_BASELINE if they are fit to be compared. */
static AgreementKind inspect(const Outputs *outputs)
{
    AgreementKind kind = AGREEMENT_ALL_ZERO;

    if (outputs->out_of_memory || outputs->views.count == 0)
        return AGREEMENT_UNREAD;
    for (size_t i = 0; i < outputs->views.count; i++) {
        const TensorView *view = &outputs->views.items[i];
        for (size_t at = 0, count = tensor_count(view); at < count; at++) {
            const double value = tensor_get(view, at);
            if (!isfinite(value))
                return AGREEMENT_NOT_FINITE;
            if (value != 0)
                kind = AGREEMENT_BASELINE;
        }
    }
    return kind;
}

/* Padding adds a little along one axis. Anything else, such as fewer outputs, is another function.
 */
static bool crop_padding(TensorView *own, const TensorView *baseline)
{
    uint32_t padded_axes = 0;

    if (own->rank != baseline->rank)
        return false;
    for (uint32_t axis = 0; axis < own->rank; axis++) {
        const size_t size = baseline->sizes[axis];
        if (own->sizes[axis] < size || own->sizes[axis] >= 2 * size)
            return false;
        padded_axes += own->sizes[axis] > size;
        own->sizes[axis] = size;
    }
    return padded_axes <= 1;
}

/* Of the larger RMS, so that it is finite even where one of a model's outputs is all zeros. */
static double rms_difference(const TensorView *a, const TensorView *b)
{
    double differences = 0, a_squares = 0, b_squares = 0;

    for (size_t i = 0, count = tensor_count(a); i < count; i++) {
        const double x = tensor_get(a, i), y = tensor_get(b, i);
        differences += (x - y) * (x - y);
        a_squares += x * x;
        b_squares += y * y;
    }
    return differences > 0 ? sqrt(differences / fmax(a_squares, b_squares)) : 0;
}

Agreement agreement_judge(const Outputs *own, const Outputs *baseline)
{
    const AgreementKind kind = inspect(own);
    double worst = 0;

    if (kind != AGREEMENT_BASELINE || own == baseline)
        return (Agreement){kind, NAN};
    if (own->views.count != baseline->views.count)
        return (Agreement){AGREEMENT_OTHER_SHAPE, NAN};
    for (size_t i = 0; i < own->views.count; i++) {
        TensorView a = own->views.items[i], b = baseline->views.items[i];
        if (!crop_padding(&a, &b))
            return (Agreement){AGREEMENT_OTHER_SHAPE, NAN};
        worst = fmax(worst, rms_difference(&a, &b));
    }
    return (Agreement){worst <= AGREEMENT_MAX_DIFFERENCE ? AGREEMENT_AGREE : AGREEMENT_DIFFER,
                       worst};
}
