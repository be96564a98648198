#include "agent/fix/rewrite.h"

#include <string.h>

#include "agent/fix/split.h"
#include "agent/mil/text.h"
#include "agent/model/model.h"

#define FLUSH_BYTES (256 * KIB)

typedef struct {
    uint32_t forced;
    WeightFiles *weights;
    Path path;
    FILE *file;
    Buf pending;
    const char *done; /* the old text up to here has been dealt with */
} Rewriter;

static bool plan_statement(const MilFunction *function, const Statement *statement, uint32_t forced,
                           MilLayer *layer, Plan *plan)
{
    MilLayer layers[MIL_MAX_LAYERS_OF_STATEMENT];

    if (mil_layers(function, statement, layers) != 1)
        return false;
    *layer = layers[0];
    *plan = plan_layer(function, layer, forced);
    return plan->parts > 0;
}

/* Apple's compiler refuses a constant that nothing uses. One that was unused before is not ours to
 * delete. */
static bool is_orphan(const MilFunction *function, const Statement *statement, const uint32_t *uses)
{
    return statement->result_count == 1 && uses[statement->first_result] == 0 &&
           function->results.items[statement->first_result].uses > 0;
}

/* For each result, how many statements of the new function name it. */
static uint32_t *count_uses(const MilFunction *function, uint32_t forced, Error *err)
{
    uint32_t *uses = error_calloc(function->results.count + 1, sizeof *uses, err);
    MilLayer layer;
    Plan plan;

    for (size_t i = 0; uses && i < function->results.count; i++)
        uses[i] = function->results.items[i].uses;
    for (size_t i = function->statements.count; uses && i-- > 0;) {
        const Statement *statement = &function->statements.items[i];
        if (plan_statement(function, statement, forced, &layer, &plan))
            split_count_uses(function, &layer, uses);
        for (uint32_t k = 0; is_orphan(function, statement, uses) && k < statement->operand_count;
             k++) {
            const uint32_t named = function->operands.items[statement->first_operand + k].result;
            if (named != MIL_NONE)
                uses[named]--;
        }
    }
    return uses;
}

static bool flush(Rewriter *rewriter, Error *err)
{
    const Buf *text = &rewriter->pending;

    const bool ok = buf_check(text, err) &&
                    (fwrite(buf_text(text), 1, text->size, rewriter->file) == text->size ||
                     error_errno(err, "unwritable", "cannot write %s", rewriter->path.text));
    buf_truncate(&rewriter->pending, 0);
    return ok;
}

static bool copy_up_to(Rewriter *rewriter, Splitter *splitter, const char *end)
{
    const Span text = {rewriter->done, (size_t)(end - rewriter->done)};

    rewriter->done = end;
    return splitter_add_text(splitter, text) &&
           (rewriter->pending.size < FLUSH_BYTES || flush(rewriter, splitter->err));
}

static bool rewrite_statement(Rewriter *rewriter, Splitter *splitter, const Statement *statement,
                              const uint32_t *uses)
{
    const char *end = statement->text.start + statement->text.size;
    MilLayer layer;
    Plan plan;

    if (!copy_up_to(rewriter, splitter, statement->text.start))
        return false;
    if (is_orphan(splitter->function, statement, uses)) {
        rewriter->done = end + strspn(end, " \t\n");
    } else if (plan_statement(splitter->function, statement, rewriter->forced, &layer, &plan)) {
        rewriter->done = end;
        return splitter_add_layer(splitter, &layer, &plan);
    }
    return true;
}

static bool rewrite_function(const MilFunction *function, void *context, Error *err)
{
    Rewriter *rewriter = context;
    Splitter splitter = splitter_new(function, rewriter->weights, &rewriter->pending, err);
    uint32_t *uses = count_uses(function, rewriter->forced, err);

    bool ok = uses;
    for (size_t i = 0; ok && i < function->statements.count; i++)
        ok = function->statements.items[i].nested ||
             rewrite_statement(rewriter, &splitter, &function->statements.items[i], uses);
    ok = ok && copy_up_to(rewriter, &splitter, function->text.start + function->text.size);
    splitter_free(&splitter);
    free(uses);
    return ok;
}

bool rewrite_program(const Buf *text, WeightFiles *weights, uint32_t forced, Error *err)
{
    Rewriter rewriter = {.forced = forced,
                         .weights = weights,
                         .pending = buf_new(4 * MIL_MAX_TEXT_BYTES),
                         .done = buf_text(text)};

    if (!path_format(&rewriter.path, err, "%s%s", weights->new_folder, weights->stage) ||
        !file_make_folders(rewriter.path.text, 0755, err) ||
        !path_format(&rewriter.path, err, "%s/" MODEL_TEXT, rewriter.path.text))
        return false;
    rewriter.file = fopen(rewriter.path.text, "w");
    if (!rewriter.file)
        return error_errno(err, "unwritable", "cannot write %s", rewriter.path.text);

    bool ok = mil_read_text(text, (MilVisitor){rewrite_function, &rewriter}, err);
    buf_add_text(&rewriter.pending, ok ? rewriter.done : "");
    ok = ok && flush(&rewriter, err);
    if (fclose(rewriter.file) != 0 && ok)
        ok = error_errno(err, "unwritable", "cannot write %s", rewriter.path.text);
    buf_free(&rewriter.pending);
    return ok;
}
