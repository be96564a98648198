/* The launcher's command line. */
#ifndef VIRTUAL_MAC_OPTIONS_H
#define VIRTUAL_MAC_OPTIONS_H

#include "tests/virtual-mac/base/shared.h"
#include "tests/virtual-mac/base/support.h"

typedef struct {
    const char *items[FAILURES_MAX];
    size_t count;
} OptionList;

/* The text is argv's. */
typedef struct {
    const char *profile;
    const char *os;        /* or NULL */
    const char *account;   /* or NULL */
    const char *libraries; /* or NULL */
    const char *noise;     /* or NULL */
    const char *stream;    /* or NULL */
    double slow_factor;
    OptionList faults, settings;
    uint64_t seed, date_ns;
    bool real_clock, no_evaluate, help;
    char **command;
} Options;

extern const char OPTIONS_HELP[];

/* Ends the process if the command line is wrong. */
Options options_parse(int argc, char **argv);

#endif
