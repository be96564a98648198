/* launchctl's bootstrap, bootout, print and kickstart, for the user's gui domain. A loaded job is a
 * file under $HOME, so it lasts from one run of the virtual Mac to the next. No job starts unless
 * it is kickstarted. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/virtual-mac/base/names.h"
#include "tests/virtual-mac/programs/job.h"

enum {
    ERROR_NO_PROCESS = 3,
    ERROR_GENERIC = 5,
    ERROR_USAGE = 64,
    ERROR_NO_SERVICE = 113,
    ERROR_NO_DOMAIN = 125,
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        support_die("launchctl needs %s", name);
    return value;
}

static int fail(int code, const char *reason)
{
    fprintf(stderr, "launchctl failed: %d: %s\n", code, reason);
    return code;
}

static char *state_path(const char *label)
{
    return support_format("%s/.virtual-mac/launchd/%s.json", variable("HOME"), label);
}

static bool has_gui_domain(void)
{
    char *path = support_format("%s" PROFILE_PATH, variable(SYSROOT_VARIABLE));
    cJSON *profile = support_read_json(path);
    bool has = cJSON_IsTrue(support_member(support_member(profile, "conditions"), "gui_domain"));
    cJSON_Delete(profile);
    free(path);
    return has;
}

static int bootstrap(const char *plist)
{
    cJSON *job = job_read(plist);
    if (!job)
        return fail(ERROR_GENERIC, "Input/output error");
    char *path = state_path(support_text(job, "Label"));
    bool is_loaded = access(path, F_OK) == 0;
    if (!is_loaded)
        support_write_json(path, job);
    free(path);
    cJSON_Delete(job);
    return is_loaded ? fail(ERROR_GENERIC, "Input/output error") : EXIT_SUCCESS;
}

static int refuse_to_log_out(void)
{
    char *path = support_format("%s" FINDINGS_PATH, variable(SYSROOT_VARIABLE));
    FILE *findings = fopen(path, "ae");
    if (!findings || fputs("launchctl bootout with no label logs the user out\n", findings) < 0 ||
        fclose(findings) != 0)
        support_die("cannot write %s", path);
    free(path);
    return fail(ERROR_USAGE, "bootout needs a label");
}

static void redirect(int descriptor, const char *path, int flags)
{
    int file = open(path ? path : "/dev/null", flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || dup2(file, descriptor) < 0)
        support_die("launchctl cannot open %s", path);
}

/* Becomes the job, with as little around it as launchd gives: no terminal, no shell variables. */
__attribute__((noreturn)) static void become(const cJSON *job)
{
    const char *const kept[] = {"HOME", SYSROOT_VARIABLE, "LSAN_OPTIONS"};
    const char *values[LENGTH_OF(kept)];
    for (size_t i = 0; i < LENGTH_OF(kept); i++)
        values[i] = support_format("%s", variable(kept[i]));
    clearenv();
    for (size_t i = 0; i < LENGTH_OF(kept); i++)
        setenv(kept[i], values[i], true);
    setenv("PATH", "/usr/bin:/bin:/usr/sbin:/sbin", true);
    const cJSON *variables = support_member(job, "EnvironmentVariables");
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, variables)
        setenv(entry->string, entry->valuestring, true);

    const cJSON *list = support_member(job, "ProgramArguments");
    char **arguments = support_allocate((size_t)cJSON_GetArraySize(list) + 1, sizeof *arguments);
    size_t count = 0;
    cJSON_ArrayForEach(entry, list)
        arguments[count++] = entry->valuestring;

    const char *folder = support_text(job, "WorkingDirectory");
    setsid();
    redirect(STDIN_FILENO, NULL, O_RDONLY);
    redirect(STDOUT_FILENO, support_text(job, "StandardOutPath"), O_WRONLY | O_CREAT | O_APPEND);
    redirect(STDERR_FILENO, support_text(job, "StandardErrorPath"), O_WRONLY | O_CREAT | O_APPEND);
    if (count > 0 && chdir(folder ? folder : "/") == 0)
        execv(arguments[0], arguments);
    support_die("launchctl cannot start the job");
}

static int act_on_job(const char *action, const char *label)
{
    char *path = state_path(label);
    char *text = support_read(path, NULL);
    int code = EXIT_SUCCESS;
    if (support_equal(action, "bootout"))
        code = unlink(path) == 0 ? EXIT_SUCCESS : fail(ERROR_NO_PROCESS, "No such process");
    else if (!text)
        code = fail(ERROR_NO_SERVICE, "Could not find service");
    else if (support_equal(action, "print"))
        puts(text);
    else
        become(support_read_json(path));
    free(text);
    free(path);
    return code;
}

/* What follows gui/UID in the target: nothing, or a slash and a label. NULL for another domain. */
static const char *after_domain(const char *target)
{
    char *domain = support_format("gui/%u", getuid());
    size_t length = strlen(domain);
    bool is_ours = strncmp(target, domain, length) == 0 && strchr("/", target[length]);
    free(domain);
    return is_ours ? target + length : NULL;
}

int main(int argc, char **argv)
{
    const char *action = argc > 2 ? argv[1] : NULL;
    bool is_bootstrap = support_equal(action, "bootstrap");
    bool is_known = is_bootstrap || support_equal(action, "bootout") ||
                    support_equal(action, "print") || support_equal(action, "kickstart");
    if (!is_known || argc != 3 + is_bootstrap)
        return fail(ERROR_USAGE,
                    "bootstrap gui/UID PLIST, or bootout|print|kickstart gui/UID/LABEL");

    const char *rest = after_domain(argv[2]);
    if (!rest || !has_gui_domain())
        return fail(ERROR_NO_DOMAIN, "Domain does not support specified action");
    const char *label = rest + (*rest == '/');
    if (is_bootstrap)
        return *label ? fail(ERROR_USAGE, "bootstrap takes a domain") : bootstrap(argv[3]);
    if (!*label && support_equal(action, "bootout"))
        return refuse_to_log_out();
    if (!*label && support_equal(action, "print"))
        return EXIT_SUCCESS;
    return act_on_job(action, label);
}
