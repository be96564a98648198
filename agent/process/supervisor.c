#include "agent/process/supervisor.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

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
    cJSON *folders; /* an array of its "folder" reports that still stand */
    cJSON *result;
    Fault fault;
} Supervisor;

static uint32_t patience_ms(const WorkerCall *call)
{
    return (uint32_t)text_env_uint("ANEFLEET_WATCHDOG_MS", 1, INT32_MAX, call->patience_ms);
}

static void remember_folder(Supervisor *supervisor, cJSON *folder)
{
    if (!json_get_text(folder, "path") || !cJSON_AddItemToArray(supervisor->folders, folder))
        cJSON_Delete(folder);
}

static void forget_folder(Supervisor *supervisor, const char *path)
{
    cJSON *folder;

    cJSON_ArrayForEach(folder, supervisor->folders) {
        if (text_equal(json_get_text(folder, "path"), path)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(supervisor->folders, folder));
            return;
        }
    }
}

static void hear(Supervisor *supervisor, cJSON *report)
{
    const char *name = cJSON_IsObject(report) && report->child ? report->child->string : "";

    if (supervisor->call->listen)
        supervisor->call->listen(report, supervisor->call->context);
    if (text_equal(name, "step"))
        text_copy(supervisor->step, sizeof supervisor->step, json_get_text(report->child, "name"));
    else if (text_equal(name, "folder"))
        remember_folder(supervisor, cJSON_DetachItemViaPointer(report, report->child));
    else if (text_equal(name, "cleared"))
        forget_folder(supervisor, json_get_text(report, name));
    else if (text_equal(name, "fault"))
        fault_read(&supervisor->fault, report->child);
    else if (text_equal(name, "result") && !supervisor->result)
        supervisor->result = cJSON_DetachItemViaPointer(report, report->child);
}

/* Takes every whole line that has come, and returns whether there was one. */
static bool hear_lines(Supervisor *supervisor)
{
    Buf *output = &supervisor->child.output;
    const char *start = buf_text(output), *line = start;

    for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
        Error err;
        cJSON *report = json_parse(line, (size_t)(end - line), &err);
        if (report)
            hear(supervisor, report);
        else
            fault_format(&supervisor->fault, "worker", "cannot read its report: %s", err.message);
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
static void watch_over(Supervisor *supervisor, bool interruptible)
{
    uint32_t limit_ms = patience_ms(supervisor->call), silent_ms = 0;

    while (!child_is_done(&supervisor->child) && silent_ms < limit_ms) {
        if (interruptible && interrupt_requested()) {
            kill(supervisor->child.pid, SIGTERM);
            limit_ms = MIN_OF(limit_ms, GRACE_MS);
            silent_ms = 0;
            interruptible = false;
        }
        /* Chatter on standard error is no sign of life, and so it counts as time too. */
        const bool heard = child_read(&supervisor->child, TICK_MS);
        silent_ms = hear_lines(supervisor) ? 0 : silent_ms + (heard ? 1 : TICK_MS);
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

static void explain_death(const Supervisor *supervisor, int status, bool hung, Fault *fault)
{
    const int code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    Buf text = buf_new(64 * KIB);

    if (status == CHILD_STUCK) {
        fault_record(fault, supervisor->step, FAULT_HANG, 0,
                     "the worker got stuck inside the kernel");
    } else if (hung) {
        buf_printf(&text, "there was no answer for %.1f s", patience_ms(supervisor->call) / 1000.0);
        fault_record(fault, supervisor->step, FAULT_HANG, 0, buf_text(&text));
    } else {
        buf_printf(&text, "the worker ended with %s %d", WIFSIGNALED(status) ? "signal" : "status",
                   code);
        add_last_words(&supervisor->child.errors, &text);
        fault_record(fault, supervisor->step, FAULT_CRASH, code, buf_text(&text));
    }
    buf_free(&text);
}

static void run(Supervisor *supervisor, bool interruptible)
{
    const WorkerCall *call = supervisor->call;
    const char *const arguments[] = {"worker", call->job,
                                     call->input ? buf_text(call->input) : "{}", NULL};
    Error err;

    text_copy(supervisor->step, sizeof supervisor->step, "worker");
    if ((call->input && !buf_check(call->input, &err)) ||
        !child_start(&supervisor->child, arguments, 2 * JOB_MAX_REPORT, &err)) {
        fault_format(&supervisor->fault, "worker", "%s", err.message);
        return;
    }
    watch_over(supervisor, interruptible);

    const bool hung = !child_is_done(&supervisor->child);
    const int status = child_finish(&supervisor->child);
    if (!supervisor->result && !fault_is_set(&supervisor->fault)) {
        explain_death(supervisor, status, hung, &supervisor->fault);
    } else if (status != 0) {
        Fault late;
        explain_death(supervisor, status, hung, &late);
        fprintf(stderr, "While a worker was cleaning up, %s.\n", late.text);
    }
    child_free(&supervisor->child);
}

void supervisor_clear_folders(const cJSON *folders)
{
    Buf input = buf_new(MIB);
    JsonWriter json = json_writer(&input, 0);
    const WorkerCall call = {JOB_PURGE, &input, WORKER_SHORT_PATIENCE_MS, NULL, NULL};
    Supervisor supervisor = {.call = &call};
    const cJSON *folder;

    json_put_value(&json, NULL, folders);
    run(&supervisor, false);
    if (!supervisor.result)
        fprintf(stderr,
                "A compiled model may stay in the system's cache until macOS clears it: %s.\n",
                supervisor.fault.text);
    cJSON_ArrayForEach(folder, folders) {
        if (json_get_text(folder, "path"))
            file_discard_tree(json_get_text(folder, "path"));
    }
    cJSON_Delete(supervisor.result);
    buf_free(&input);
}

cJSON *supervisor_run(const WorkerCall *call, Fault *fault)
{
    Supervisor supervisor = {.call = call, .folders = cJSON_CreateArray()};

    if (!interrupt_requested())
        run(&supervisor, true);
    if (cJSON_GetArraySize(supervisor.folders) > 0)
        supervisor_clear_folders(supervisor.folders);
    cJSON_Delete(supervisor.folders);

    *fault = supervisor.fault;
    if (!supervisor.result && interrupt_requested())
        fault_record(fault, text_or(supervisor.step, "worker"), FAULT_INTERRUPTED, 0,
                     "the run was interrupted");
    return supervisor.result;
}
