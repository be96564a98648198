#include "tests/virtual-mac/recording/recording.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* A spreadsheet quotes a cell that holds commas. */
#define PADDING " \""
#define LEAST_US 1.0
#define MOST_US 1e7

typedef enum { CHIP, MODEL, TIMES, COLUMNS } Column;
static const char *const COLUMN_NAMES[COLUMNS] = {"chip", "model", "us_in_call_order"};

typedef struct {
    Recording *recording;
    size_t line;
    size_t places[COLUMNS]; /* counted from 1 */
    size_t header_cells;    /* 0 until the header is read */
} Reader;

__attribute__((format(printf, 2, 3))) static void describe(Reader *reader, const char *format, ...)
{
    char *problem = reader->recording->problem;
    int used = snprintf(problem, RECORDING_PROBLEM_SIZE, "line %zu: ", reader->line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem + used, RECORDING_PROBLEM_SIZE - (size_t)used, format, arguments);
    va_end(arguments);
}
#define FAIL(...) (describe(__VA_ARGS__), false)

/* Takes the next piece of `*rest`, without its padding. `*rest` is NULL after the last. */
static char *next_piece(char **rest, const char *separators)
{
    char *piece = strsep(rest, separators);
    piece += strspn(piece, PADDING);
    for (size_t end = strlen(piece); end > 0 && strchr(PADDING, piece[end - 1]); end--)
        piece[end - 1] = '\0';
    return piece;
}

static char *next_line(char **rest)
{
    char *line = *rest;
    bool is_crlf = strncmp(line + strcspn(line, "\r\n"), "\r\n", 2) == 0;
    strsep(rest, "\r\n");
    if (is_crlf && *rest)
        ++*rest;
    return line;
}

static bool read_header(Reader *reader, char *line)
{
    for (size_t place = 1; line; place++) {
        const char *cell = next_piece(&line, "\t");
        if (*cell)
            reader->header_cells = place;
        for (Column column = 0; column < COLUMNS; column++) {
            if (strcasecmp(cell, COLUMN_NAMES[column]) != 0)
                continue;
            if (reader->places[column])
                return FAIL(reader, "the header has the column %s twice", cell);
            reader->places[column] = place;
        }
    }
    for (Column column = 0; column < COLUMNS; column++) {
        if (!reader->places[column])
            return FAIL(reader,
                        "the header has no column %s; it needs chip, model and us_in_call_order, "
                        "with tabs between",
                        COLUMN_NAMES[column]);
    }
    return true;
}

static bool read_times(Reader *reader, RecordedStream *stream, char *cell)
{
    size_t room = stream->count + 1;
    for (const char *at = cell; *at; at++)
        room += *at == ',';
    double *times_us = realloc(stream->factors, room * sizeof *times_us);
    if (!times_us)
        return FAIL(reader, "out of memory");
    stream->factors = times_us;

    for (size_t call = 1; cell; call++) {
        const char *word = next_piece(&cell, ",");
        char *end = NULL;
        double time_us = strtod(word, &end);
        if (*end || !(time_us >= LEAST_US && time_us <= MOST_US))
            return FAIL(reader,
                        "call %zu is '%.40s'; it must be from %.0f to %.0f microseconds, with "
                        "commas between calls",
                        call, word, LEAST_US, MOST_US);
        times_us[stream->count++] = time_us;
    }
    return true;
}

static bool read_run(Reader *reader, char *const cells[COLUMNS])
{
    Recording *recording = reader->recording;
    char name[RECORDING_NAME_SIZE];
    if (snprintf(name, sizeof name, "%s/%s", cells[CHIP], cells[MODEL]) >= (int)sizeof name)
        return FAIL(reader, "the chip and model take over %zu bytes", sizeof name - 2);
    RecordedStream *stream = recording_find(recording, name);
    if (!stream) {
        if (recording->count == RECORDING_STREAMS_MAX)
            return FAIL(reader, "there are over %d streams", RECORDING_STREAMS_MAX);
        stream = &recording->streams[recording->count++];
        memcpy(stream->name, name, sizeof name);
    }
    return read_times(reader, stream, cells[TIMES]);
}

static bool read_row(Reader *reader, char *line)
{
    char *cells[COLUMNS] = {NULL};
    for (size_t place = 1; line; place++) {
        char *cell = next_piece(&line, "\t");
        if (*cell && place > reader->header_cells)
            return FAIL(reader,
                        "there are more cells than in the header; put commas between calls");
        for (Column column = 0; column < COLUMNS; column++) {
            if (*cell && reader->places[column] == place)
                cells[column] = cell;
        }
    }
    for (Column column = 0; column < COLUMNS; column++) {
        if (!cells[column])
            return FAIL(reader, "%s is missing; put tabs between cells", COLUMN_NAMES[column]);
    }
    return read_run(reader, cells);
}

static int compare_numbers(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

static bool divide_by_median(Reader *reader, RecordedStream *stream)
{
    double *sorted = malloc(stream->count * sizeof *sorted);
    if (!sorted)
        return FAIL(reader, "out of memory");
    memcpy(sorted, stream->factors, stream->count * sizeof *sorted);
    qsort(sorted, stream->count, sizeof *sorted, compare_numbers);
    double median = (sorted[(stream->count - 1) / 2] + sorted[stream->count / 2]) / 2;
    free(sorted);
    for (size_t i = 0; i < stream->count; i++)
        stream->factors[i] /= median;
    return true;
}

bool recording_parse(Recording *recording, char *text)
{
    memset(recording, 0, sizeof *recording);
    Reader reader = {.recording = recording};
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);

    bool ok = true;
    do {
        char *line = next_line(&text);
        reader.line++;
        if (line[strspn(line, PADDING "\t")])
            ok = reader.header_cells ? read_row(&reader, line) : read_header(&reader, line);
    } while (ok && text && *text);
    if (ok && recording->count == 0)
        return FAIL(&reader, "the file ends before any calls");
    for (size_t i = 0; ok && i < recording->count; i++)
        ok = divide_by_median(&reader, &recording->streams[i]);
    return ok;
}

void recording_free(Recording *recording)
{
    for (size_t i = 0; i < recording->count; i++)
        free(recording->streams[i].factors);
    recording->count = 0;
}

RecordedStream *recording_find(Recording *recording, const char *name)
{
    for (size_t i = 0; i < recording->count; i++) {
        if (strcmp(recording->streams[i].name, name) == 0)
            return &recording->streams[i];
    }
    return NULL;
}
