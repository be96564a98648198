#include "agent/fix/fix.h"

#include <string.h>

#include "agent/ane/ane.h"
#include "agent/fix/compile.h"
#include "agent/fix/draft.h"
#include "agent/fix/rewrite.h"
#include "agent/mil/text.h"
#include "agent/model/folder.h"
#include "agent/model/model.h"
#include "agent/process/interrupt.h"
#include "common/base/text.h"

enum { MAX_LAYERS = 1 << 16 };

typedef struct {
    FixRun *run;
    const char *file;
} Survey;

static bool keep(FixRun *run, Span span, const char **text, Error *err)
{
    return (*text = span_keep(span, &run->texts, err));
}

static bool add_layer(const Survey *survey, const char *function, const MilLayer *layer, Plan plan,
                      Error *err)
{
    FixRun *run = survey->run;
    FixedLayer item = {NULL, survey->file, function, layer->operation, layer->weight, plan};

    if (run->layers.count == MAX_LAYERS)
        return error_set(err, "too_large", "it has over %d layers to split", MAX_LAYERS);
    if (plan.parts && (run->split_count++ == 0 || layer->weight.width < run->best_width)) {
        run->best_function = function;
        run->best_width = layer->weight.width;
    }
    return keep(run, layer->name, &item.name, err) &&
           (vec_append(&run->layers, item) || error_no_memory(err));
}

static bool survey_function(const MilFunction *function, void *context, Error *err)
{
    const Survey *survey = context;
    MilLayer layers[MIL_MAX_LAYERS_OF_STATEMENT];
    const char *name = NULL;

    survey->run->function_count++;
    for (size_t i = 0; i < function->statements.count; i++) {
        const uint32_t count = mil_layers(function, &function->statements.items[i], layers);
        for (const MilLayer *layer = layers; layer < layers + count; layer++) {
            const Plan plan = plan_layer(function, layer, survey->run->forced);
            if ((plan.parts || plan.obstacle) &&
                !((name || keep(survey->run, function->name, &name, err)) &&
                  add_layer(survey, name, layer, plan, err)))
                return false;
        }
    }
    return true;
}

/* `name` is that of a model.mil, as ModelFolder has it. Without `weights` it is only surveyed. */
static bool visit_program(FixRun *run, const char *from, const char *name, WeightFiles *weights,
                          Error *err)
{
    Buf text = buf_new(MIL_MAX_TEXT_BYTES);
    Survey survey = {.run = run};
    Path path, stage;

    bool ok = path_format(&path, err, "%s%s", from, name) &&
              file_read_text(path.text, &text, err) &&
              path_format(&stage, err, "%.*s", (int)(path_name(name) - 1 - name), name);
    if (ok && weights) {
        weights->stage = stage.text;
        ok = rewrite_program(&text, weights, run->forced, err);
        weights->stage = NULL;
    } else if (ok) {
        ok = keep(run, (Span){name + 1, strlen(name + 1)}, &survey.file, err) &&
             (mil_read_text(&text, (MilVisitor){survey_function, &survey}, err) ||
              error_set(err, err->code, "%s: %s", path.text, err->message));
    }
    buf_free(&text);
    return ok;
}

static bool visit_programs(FixRun *run, const char *from, const FileNames *files,
                           WeightFiles *weights, Error *err)
{
    for (size_t i = 0; i < files->count; i++)
        if (text_equal(path_name(files->items[i]), MODEL_TEXT) &&
            !visit_program(run, from, files->items[i], weights, err))
            return false;
    return true;
}

/* Even a stage with nothing to split is rewritten, since its blobs may move. */
static bool rewrite_programs(FixRun *run, const char *from, const char *to, const FileNames *files,
                             Error *err)
{
    WeightFiles weights = {.old_folder = from, .new_folder = to};
    Error later;

    const bool ok = visit_programs(run, from, files, &weights, err);
    return weight_files_close(&weights, ok ? err : &later) && ok;
}

static bool may_go_on(void *context, Error *err)
{
    (void)context;
    return interrupt_check(err);
}

static bool refuse_older(const char *input, Error *err)
{
    return error_set(err, MIL_BAD_MODEL,
                     "%s is no ML program, but a neural network of the older kind or the like: "
                     "convert it with convert_to=\"mlprogram\"",
                     input);
}

static bool fix_compiled(FixRun *run, const char *from, const char *to, Error *err)
{
    ModelFolder before, after = {0};

    run->is_pipeline = file_is_in(from, MODEL_FIRST_STAGE);

    bool ok = model_folder_list(&before, from, err);
    for (size_t i = 0; i < before.files.count; i++)
        run->unread_stages += text_equal(path_name(before.files.items[i]), ANE_MODEL_ESPRESSO);
    ok = ok && visit_programs(run, from, &before.files, NULL, err) &&
         (run->function_count > 0 || refuse_older(run->input, err)) &&
         (run->split_count == 0 || rewrite_programs(run, from, to, &before.files, err)) &&
         model_folder_copy(from, to, (CopyGuard){may_go_on, NULL}, err) &&
         model_folder_list(&after, to, err);
    run->input_bytes = before.bytes;
    run->output_bytes = after.bytes;
    model_folder_free(&before);
    model_folder_free(&after);
    return ok;
}

static bool check_input(const char *input, Error *err)
{
    if (!file_exists(input))
        return error_set(err, "not_found", "there is no %s", input);
    if (model_folder_is_package(input))
        return compile_is_possible(input, err);
    if (file_is_in(input, MODEL_TEXT) || file_is_in(input, MODEL_FIRST_STAGE))
        return true;
    if (file_is_in(input, ANE_MODEL_ESPRESSO))
        return refuse_older(input, err);
    return error_set(err, MIL_BAD_MODEL,
                     "%s is not the folder of one Core ML model, an .mlmodelc or an .mlpackage. "
                     "`check` prints a command for each model that it finds",
                     input);
}

bool fix_run(FixRun *run, Error *err)
{
    const bool is_package = model_folder_is_package(run->input);
    Draft draft = {0};

    bool ok = check_input(run->input, err) &&
              (text_ends_with(run->output, ".mlmodelc") ||
               error_set(err, ERROR_USAGE,
                         "the result is a compiled model, so --out must end in .mlmodelc")) &&
              draft_begin(&draft, run->output, run->input, err);
    interrupt_catch();
    ok = ok && (!is_package || compile_package(run->input, draft.scratch.text, err)) &&
         fix_compiled(run, is_package ? draft.scratch.text : run->input, draft.result.text, err) &&
         interrupt_check(err) && draft_commit(&draft, err);
    draft_end(&draft);
    interrupt_release();
    return ok;
}

void fix_free(FixRun *run)
{
    vec_free(&run->layers);
    file_names_free(&run->texts);
}
