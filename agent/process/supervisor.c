#include "agent/process/supervisor.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "agent/engine/program.h"
#include "agent/process/child.h"
#include "agent/process/interrupt.h"
#include "common/base/json.h"
#include "common/base/text.h"

enum {
    /* The watchdog counts ticks and reads no clock, so neither sleep nor Ctrl-Z can trip it. */
    TICK_MS = 50,
    GRACE_MS = 3000, /* to clean up after Ctrl-C */
};

/* What we know of one worker. */
typedef struct {
    const WorkerCall *call;
    Child child;
    char step[sizeof((Fault){0}).step];
    VEC(cJSON *) folders; /* its "folder" reports that still stand */
    cJSON *result;
    Fault fault;
} Watch;

static uint32_t patience_ms(const WorkerCall *call)
{
    const char *text = getenv("ANEFLEET_WATCHDOG_MS");
    uint64_t chosen;

    if (text && text_to_uint(text, INT32_MAX, &chosen) && chosen > 0)
        return (uint32_t)chosen;
    return call->patience_ms;
}

static void remember_folder(Watch *watch, cJSON *folder)
{
    cJSON **slot = json_get_text(folder, "path") ? vec_push(&watch->folders) : NULL;

    if (slot)
        *slot = folder;
    else
        cJSON_Delete(folder);
}

static void forget_folder(Watch *watch, const char *path)
{
    for (size_t i = 0; i < watch->folders.count; i++) {
        if (text_equal(json_get_text(watch->folders.items[i], "path"), path)) {
            cJSON_Delete(watch->folders.items[i]);
            watch->folders.items[i] = watch->folders.items[--watch->folders.count];
            return;
        }
    }
}

static void hear(Watch *watch, cJSON *report)
{
    const char *name = cJSON_IsObject(report) && report->child ? report->child->string : "";

    if (watch->call->listen)
        watch->call->listen(report, watch->call->context);
    if (text_equal(name, "step"))
        text_copy(watch->step, sizeof watch->step, json_get_text(report->child, "name"));
    else if (text_equal(name, "folder"))
        remember_folder(watch, cJSON_DetachItemViaPointer(report, report->child));
    else if (text_equal(name, "cleared"))
        forget_folder(watch, json_get_text(report, name));
    else if (text_equal(name, "fault"))
        fault_read(&watch->fault, report->child);
    else if (text_equal(name, "result") && !watch->result)
        watch->result = cJSON_DetachItemViaPointer(report, report->child);
}

/* Takes every whole line that has come, and returns whether there was one. */
static bool hear_lines(Watch *watch)
{
    Buf *output = &watch->child.output;
    const char *start = buf_text(output), *line = start;

    for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
        Error err;
        cJSON *report = json_parse(line, (size_t)(end - line), &err);
        if (report)
            hear(watch, report);
        else
            fault_format(&watch->fault, "worker", "cannot read its report: %s", err.message);
        cJSON_Delete(report);
    }
    if (line == start)
        return false;

    const size_t rest = output->size - (size_t)(line - start);
    memmove(output->data, line, rest);
    buf_truncate(output, rest);
    return true;
}

/* Listens until the worker ends or has been silent for too long. */
static void watch_over(Watch *watch, bool interruptible)
{
    uint32_t limit_ms = patience_ms(watch->call), silent_ms = 0;

    while (!child_is_done(&watch->child) && silent_ms < limit_ms) {
        if (interruptible && interrupt_requested()) {
            kill(watch->child.pid, SIGTERM);
            limit_ms = MIN_OF(limit_ms, GRACE_MS);
            silent_ms = 0;
            interruptible = false;
        }
        /* Chatter on standard error is no sign of life, and so it counts as time too. */
        const bool heard = child_read(&watch->child, TICK_MS);
        silent_ms = hear_lines(watch) ? 0 : silent_ms + (heard ? 1 : TICK_MS);
    }
}

/* The line of standard error that says why it died, without the time and process id that the
 * system puts before it. */
static void add_last_words(const Buf *errors, Buf *out)
{
    static const char *const openings[] = {"uncaught exception", "Uncaught exception",
                                           "anefleet-agent: "};

    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        const char *words = strstr(buf_text(errors), openings[i]);
        if (words) {
            buf_printf(out, ": %.*s", (int)strcspn(words, "\n"), words);
            return;
        }
    }
}

static void explain_death(const Watch *watch, int status, bool hung, Fault *fault)
{
    const int code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    Buf text = buf_new(64 * KIB);

    if (status == CHILD_STUCK) {
        fault_record(fault, watch->step, FAULT_HANG, 0, "the worker got stuck inside the kernel");
    } else if (hung) {
        buf_printf(&text, "there was no answer for %.1f s", patience_ms(watch->call) / 1000.0);
        fault_record(fault, watch->step, FAULT_HANG, 0, buf_text(&text));
    } else {
        buf_printf(&text, "the worker ended with %s %d", WIFSIGNALED(status) ? "signal" : "status",
                   code);
        add_last_words(&watch->child.errors, &text);
        fault_record(fault, watch->step, FAULT_CRASH, code, buf_text(&text));
    }
    buf_free(&text);
}

static void run(Watch *watch, bool interruptible)
{
    const WorkerCall *call = watch->call;
    const char *const arguments[] = {"worker", call->kind->name,
                                     call->input ? buf_text(call->input) : "{}", NULL};
    Error err;

    text_copy(watch->step, sizeof watch->step, "worker");
    if ((call->input && !buf_check(call->input, &err)) ||
        !child_start(&watch->child, arguments, 2 * JOB_MAX_REPORT, &err)) {
        fault_format(&watch->fault, "worker", "%s", err.message);
        return;
    }
    watch_over(watch, interruptible);

    const bool hung = !child_is_done(&watch->child);
    const int status = child_finish(&watch->child);
    if (!watch->result && !fault_is_set(&watch->fault)) {
        explain_death(watch, status, hung, &watch->fault);
    } else if (status != 0) {
        Fault late;
        explain_death(watch, status, hung, &late);
        fprintf(stderr, "While a worker was cleaning up, %s.\n", late.text);
    }
    child_free(&watch->child);
}

static void purge(const Watch *killed)
{
    Buf input = buf_new(MIB);
    JsonWriter json = json_writer(&input, 0);
    const WorkerCall call = {&program_purge_job, &input, WORKER_SHORT_PATIENCE_MS, NULL, NULL};
    Watch watch = {.call = &call};

    json_open_array(&json, NULL);
    for (size_t i = 0; i < killed->folders.count; i++)
        json_put_value(&json, NULL, killed->folders.items[i]);
    json_close(&json);
    run(&watch, false);
    if (!watch.result)
        fprintf(stderr,
                "A compiled model may stay in the system's cache until macOS clears it: %s.\n",
                watch.fault.text);
    cJSON_Delete(watch.result);
    buf_free(&input);
}

cJSON *worker_run(const WorkerCall *call, Fault *fault)
{
    Watch watch = {.call = call};

    if (!interrupt_requested())
        run(&watch, true);
    if (watch.folders.count > 0)
        purge(&watch);
    for (size_t i = 0; i < watch.folders.count; i++) {
        file_discard_tree(json_get_text(watch.folders.items[i], "path"));
        cJSON_Delete(watch.folders.items[i]);
    }
    vec_free(&watch.folders);

    *fault = watch.fault;
    if (!watch.result && interrupt_requested())
        fault_record(fault, text_or(watch.step, "worker"), FAULT_INTERRUPTED, 0,
                     "the run was interrupted");
    return watch.result;
}
