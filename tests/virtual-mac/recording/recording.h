/* Recorded call times, as noise. docs/virtual-mac.md gives the form of the file.
 *
 * This uses the C library alone, as the simulations link it too. */
#ifndef VIRTUAL_MAC_RECORDING_H
#define VIRTUAL_MAC_RECORDING_H

#include <stdbool.h>
#include <stddef.h>

enum { RECORDING_NAME_SIZE = 128, RECORDING_STREAMS_MAX = 256, RECORDING_PROBLEM_SIZE = 256 };

/* All the calls of one chip and model, in the file's order, as factors of their median. */
typedef struct {
    char name[RECORDING_NAME_SIZE]; /* CHIP/MODEL */
    double *factors;
    size_t count; /* at least 1 */
} RecordedStream;

typedef struct {
    RecordedStream streams[RECORDING_STREAMS_MAX];
    size_t count;                         /* at least 1 */
    char problem[RECORDING_PROBLEM_SIZE]; /* after a failure: the line, and what is wrong there */
} Recording;

/* Reads UTF-8 text, and cuts it up in doing so. Call recording_free either way. */
__attribute__((warn_unused_result)) bool recording_parse(Recording *recording, char *text);
void recording_free(Recording *recording);

/* NULL if there is no stream of that name. */
RecordedStream *recording_find(Recording *recording, const char *name);

#endif
