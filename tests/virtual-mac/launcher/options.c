#include "tests/virtual-mac/launcher/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

enum { DECIMAL = 10, OPERAND = 1, SLOW_FACTOR_MAX = 100 };

const char OPTIONS_HELP[] =
    "Usage: virtual-mac PROFILE [OPTION].. -- COMMAND..\n"
    "Runs a command with imitations of Apple's libraries. See docs/virtual-mac.md.\n"
    "\n"
    "  PROFILE               a chip such as m4-pro, or a report of `doctor --json`\n"
    "  --os VERSION/BUILD    the macOS to report\n"
    "  --fault NAME[:ARG]    something that goes wrong; repeatable\n"
    "  --set PATH=VALUE      one value of the profile; repeatable\n"
    "  --seed N              the same noise on every run\n"
    "  --noise FILE          replay recorded call times as the noise between calls\n"
    "  --stream CHIP/MODEL   which of that file's streams\n"
    "  --slow FACTOR         a slow state: every evaluation takes FACTOR times as long\n"
    "  --date DATE           start the wall clock at, say, 2026-12-25T10:00:00Z\n"
    "  --real-clock          evaluations and pauses take real time\n"
    "  --no-evaluate         evaluate returns at once and does nothing\n"
    "  --account FILE        write a JSON account of the calls made\n"
    "  --libraries DIR       take the stand-ins from DIR (or VIRTUAL_MAC_LIBRARIES)\n";

static const struct option LONG_OPTIONS[] = {
    {"os", required_argument, NULL, 'o'},      {"fault", required_argument, NULL, 'f'},
    {"set", required_argument, NULL, 's'},     {"seed", required_argument, NULL, 'n'},
    {"noise", required_argument, NULL, 'i'},   {"stream", required_argument, NULL, 't'},
    {"slow", required_argument, NULL, 'w'},    {"date", required_argument, NULL, 'd'},
    {"real-clock", no_argument, NULL, 'r'},    {"no-evaluate", no_argument, NULL, 'e'},
    {"account", required_argument, NULL, 'a'}, {"libraries", required_argument, NULL, 'l'},
    {"help", no_argument, NULL, 'h'},          {NULL, 0, NULL, 0},
};

static void append(OptionList *list, const char *item)
{
    if (list->count == LENGTH_OF(list->items))
        support_die("an option is given more than %zu times", list->count);
    list->items[list->count++] = item;
}

static uint64_t parse_seed(const char *text)
{
    char *end = NULL;
    errno = 0;
    uint64_t seed = strtoull(text, &end, DECIMAL);
    if (!isdigit((unsigned char)*text) || *end || errno)
        support_die("--seed needs a whole number, not '%s'", text);
    return seed;
}

static double parse_slow_factor(const char *text)
{
    char *end = NULL;
    double factor = strtod(text, &end);
    if (*end || !(factor >= 1 && factor <= SLOW_FACTOR_MAX))
        support_die("--slow needs a factor from 1 to %d, such as 1.66, not '%s'", SLOW_FACTOR_MAX,
                    text);
    return factor;
}

static uint64_t parse_date_ns(const char *text)
{
    struct tm date = {0};
    const char *end = strptime(text, "%Y-%m-%dT%H:%M:%SZ", &date);
    if (!end || *end || timegm(&date) <= 0)
        support_die("--date needs a time such as 2026-12-25T10:00:00Z, not '%s'", text);
    return (uint64_t)timegm(&date) * NS_PER_S;
}

static void take(Options *options, int option, const char *value)
{
    switch (option) {
    case OPERAND:
        if (options->profile)
            support_die("put -- before the command '%s'", value);
        options->profile = value;
        break;
    case 'o':
        options->os = value;
        break;
    case 'f':
        append(&options->faults, value);
        break;
    case 's':
        append(&options->settings, value);
        break;
    case 'n':
        options->seed = parse_seed(value);
        break;
    case 'i':
        options->noise = value;
        break;
    case 't':
        options->stream = value;
        break;
    case 'w':
        options->slow_factor = parse_slow_factor(value);
        break;
    case 'd':
        options->date_ns = parse_date_ns(value);
        break;
    case 'r':
        options->real_clock = true;
        break;
    case 'e':
        options->no_evaluate = true;
        break;
    case 'a':
        options->account = value;
        break;
    case 'l':
        options->libraries = value;
        break;
    case 'h':
        options->help = true;
        break;
    default:
        support_die("see virtual-mac --help");
    }
}

Options options_parse(int argc, char **argv)
{
    Options options = {.libraries = getenv("VIRTUAL_MAC_LIBRARIES"),
                       .slow_factor = 1,
                       .date_ns = (uint64_t)time(NULL) * NS_PER_S};
    if (getentropy(&options.seed, sizeof options.seed) != 0)
        support_die("cannot draw a seed");
    for (int option; (option = getopt_long(argc, argv, "-h", LONG_OPTIONS, NULL)) != -1;)
        take(&options, option, optarg);
    options.command = argv + optind;
    if (!options.help && (!options.profile || optind == argc))
        support_die("usage: virtual-mac PROFILE [OPTION].. -- COMMAND..");
    if (options.stream && !options.noise)
        support_die("--stream needs --noise FILE");
    return options;
}
