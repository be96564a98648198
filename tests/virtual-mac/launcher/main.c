/* virtual-mac: runs a command with imitations of Apple's libraries. See docs/virtual-mac.md. */
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/virtual-mac/launcher/command.h"
#include "tests/virtual-mac/launcher/profile.h"
#include "tests/virtual-mac/launcher/replay.h"
#include "tests/virtual-mac/launcher/report.h"
#include "tests/virtual-mac/launcher/sysroot.h"

enum { EXIT_FINDINGS = 97 };

/* Not under $TMPDIR, which tests of the command point at odd places. */
static char root[] = "/tmp/virtual-mac.XXXXXX";

static void remove_root(void)
{
    support_remove_tree(root);
}

static char *resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    if (!resolved)
        support_die("cannot find %s: %s", path, strerror(errno));
    return resolved;
}

/* A folder of the build that this program is in. */
static char *beside_program(const char *folder)
{
    char *program = resolve("/proc/self/exe");
    char *path = support_format("%s/%s/virtual-mac", dirname(dirname(program)), folder);
    free(program);
    return path;
}

static int print_help(const char *data)
{
    char *path = support_format("%s/faults.json", data);
    cJSON *faults = support_read_json(path);
    printf("%s\nFaults:\n", OPTIONS_HELP);
    const cJSON *fault = NULL;
    cJSON_ArrayForEach(fault, faults)
        printf("  %s\n", fault->string);
    cJSON_Delete(faults);
    free(path);
    return EXIT_SUCCESS;
}

static int run(const Options *options, const char *data)
{
    cJSON *profile = profile_build(data, options);
    char *libraries = options->libraries ? resolve(options->libraries) : beside_program("lib");
    RecordedStream noise = replay_read(options);
    command_hold_signals();
    if (!mkdtemp(root) || atexit(remove_root) != 0)
        support_die("cannot make %s: %s", root, strerror(errno));
    sysroot_fill(root, profile, data, libraries);
    replay_place(root, &noise);
    const Shared *shared = sysroot_share(root, profile, options);
    free(libraries);
    cJSON_Delete(profile);

    int code = command_run(options->command, root, data);

    cJSON *findings = report_findings(root, command_end_orphans(shared));
    const cJSON *finding = NULL;
    cJSON_ArrayForEach(finding, findings) {
        fprintf(stderr, "virtual-mac: %s\n", finding->valuestring);
        code = EXIT_FINDINGS;
    }
    if (options->account)
        report_account(options->account, shared, findings);
    cJSON_Delete(findings);
    return code;
}

int main(int argc, char **argv)
{
    Options options = options_parse(argc, argv);
    char *data = beside_program("share");
    int code = options.help ? print_help(data) : run(&options, data);
    free(data);
    return code;
}
