/* macOS versions and builds: cleaning them, ordering them, and what presets/tables/macos-builds.tsv
 * knows of them. docs/chips.md explains the oddities. */
#ifndef ANEFLEET_COMMON_HARDWARE_MACOS_H
#define ANEFLEET_COMMON_HARDWARE_MACOS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/label.h"

/* Each is well formed, or "" when it is not known. Unused bytes are zero. */
typedef struct {
    char version[16]; /* "27.2.1"; the major number alone where nothing says more */
    char build[16];   /* "26B131" */
} MacOS;

/* Either reading may be NULL or malformed. Old programs are told 10.16 or 16.0, which no Mac runs;
 * the version then comes from the build. */
MacOS macos_identify(const char *version, const char *build);

/* Reads what a person types, "27.2.1", "26B131", "27.2.1/26B131" or "27.3 beta 26C5047e", and
 * infers nothing. */
MUST_CHECK bool macos_parse(const char *text, MacOS *os);

/* By number. An unknown version comes first. */
int macos_compare_versions(const char *a, const char *b);

/* By version; then betas, no build, releases and security responses; then by number and letter. */
int macos_compare(const MacOS *a, const MacOS *b);

/* The start of the day on which that exact build came out, if it is known. */
MUST_CHECK bool macos_released(const char *build, int64_t *seconds);

bool macos_is_beta(const MacOS *os);

/* The step of a timeline that it belongs to: a beta with its build, or a release without. */
MacOS macos_step(const MacOS *os);

/* As macos_parse reads it. A beta is always called one. */
Label macos_name(const MacOS *os);

/* Whether `os` is what macos_parse gave as `wanted`. A bare version is the release: no beta. */
bool macos_matches(const MacOS *os, const MacOS *wanted);

/* 0 for an unknown version. */
uint32_t macos_major(const char *version);

/* Whether the table has any build of that version. */
bool macos_is_known(const char *version);

/* The table's newest version, or without betas the newest that has shipped. */
const char *macos_newest_known(bool with_betas);

#endif
