/* `worker JOB INPUT`, which only the agent itself starts: see agent/process/supervisor.h. */
#include "agent/commands/all.h"

#include <string.h>

#include "agent/doctor/report.h"
#include "agent/engine/scan_job.h"
#include "agent/fix/compile.h"
#include "agent/host/compiler_probe.h"
#include "agent/host/readings.h"
#include "agent/program/workspace.h"
#include "common/base/json.h"
#include "common/base/text.h"

static const JobKind *const jobs[] = {
    &scan_job,
    &doctor_report_survey_job,
    &compiler_probe_job,
    &workspace_purge_job,
    &readings_device_job,
    &compile_job,
};

static const JobKind *find_job(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        if (text_equal(jobs[i]->name, name))
            return jobs[i];
    return NULL;
}

static CliStatus work(const CliArgs *args, Error *err)
{
    const JobKind *kind = args->operand_count == 2 ? find_job(args->operands[0]) : NULL;

    if (!kind)
        return cli_status(error_set(err, ERROR_USAGE, "`worker` is for the agent's own use"));

    cJSON *input = json_parse(args->operands[1], strlen(args->operands[1]), err);
    const bool ok = input && job_main(kind, input, err);
    cJSON_Delete(input);
    return cli_status(ok);
}

const CliCommand command_worker = {.name = "worker", .operands = "JOB INPUT", .run = work};
