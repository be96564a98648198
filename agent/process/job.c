#include "agent/process/job.h"

#include <unistd.h>

#include "agent/process/interrupt.h"

#define PAUSE_SLICE_NS (100 * NS_PER_MS)

bool job_main(const JobKind *kind, const cJSON *input, Error *err)
{
    /* Reports keep standard output to themselves, whatever Apple's code may print. */
    Job job = {.fd = dup(STDOUT_FILENO), .line = buf_new(JOB_MAX_REPORT)};
    Fault fault = {0};

    if (job.fd < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return error_errno(err, "unwritable", "cannot report");
    interrupt_catch();
    if (!kind->run(&job, input, &fault)) {
        fault_write(&fault, job_report(&job), "fault");
        job_send(&job);
    }
    buf_free(&job.line);
    close(job.fd);
    return !job.unheard || error_set(err, "unwritable", "a report of the worker was lost");
}

JsonWriter *job_report(Job *job)
{
    buf_clear(&job->line);
    job->json = json_writer(&job->line, 0);
    json_open_object(&job->json, NULL);
    return &job->json;
}

void job_send(Job *job)
{
    json_close(&job->json);
    buf_add_char(&job->line, '\n');
    if (job->line.state != BUF_OK || !file_write_all(job->fd, job->line.data, job->line.size))
        job->unheard = true;
}

void job_step(Job *job, const char *name, int arm)
{
    JsonWriter *json = job_report(job);

    json_open_object(json, "step");
    json_put_text(json, "name", name);
    json_put_int(json, "arm", arm);
    json_close(json);
    job_send(job);
}

void job_progress(Job *job, double share)
{
    json_put_fixed(job_report(job), "progress", share, 4);
    job_send(job);
}

void job_folder(Job *job, const char *path, const char *route)
{
    JsonWriter *json = job_report(job);

    json_open_object(json, "folder");
    json_put_text(json, "path", path);
    json_put_text(json, "route", route);
    json_close(json);
    job_send(job);
}

void job_cleared(Job *job, const char *path)
{
    json_put_text(job_report(job), "cleared", path);
    job_send(job);
}

bool job_may_go_on(const Job *job, Fault *fault)
{
    if (job->unheard)
        return fault_set(fault, "worker", "a report of the worker was lost");
    if (!interrupt_requested())
        return true;
    fault_record(fault, "worker", FAULT_INTERRUPTED, 0, "the run was interrupted");
    return false;
}

bool job_pause(Job *job, const System *system, const char *step, uint64_t duration_ns, Fault *fault)
{
    for (uint64_t done_ns = 0; done_ns < duration_ns; done_ns += PAUSE_SLICE_NS) {
        job_step(job, step, JOB_NO_ARM);
        if (!job_may_go_on(job, fault))
            return false;
        system_pause(system, MIN_OF(duration_ns - done_ns, PAUSE_SLICE_NS));
    }
    return true;
}
