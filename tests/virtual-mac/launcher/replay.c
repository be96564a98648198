#include "tests/virtual-mac/launcher/replay.h"

#include <stdio.h>
#include <stdlib.h>

static RecordedStream *choose(Recording *recording, const char *file, const char *name)
{
    if (!name && recording->count == 1)
        return recording->streams;
    RecordedStream *stream = name ? recording_find(recording, name) : NULL;
    if (stream)
        return stream;
    fprintf(stderr, "virtual-mac: %s has these streams:\n", file);
    for (size_t i = 0; i < recording->count; i++)
        fprintf(stderr, "  %s\n", recording->streams[i].name);
    if (name)
        support_die("--stream needs one of them, not '%s'", name);
    support_die("choose one with --stream");
}

RecordedStream replay_read(const Options *options)
{
    if (!options->noise)
        return (RecordedStream){.count = 0};
    Recording recording;
    char *text = support_read_text(options->noise);
    bool is_read = recording_parse(&recording, text);
    free(text);
    if (!is_read)
        support_die("%s, %s", options->noise, recording.problem);

    RecordedStream *chosen = choose(&recording, options->noise, options->stream);
    RecordedStream stream = *chosen;
    chosen->factors = NULL;
    recording_free(&recording);
    return stream;
}

void replay_place(const char *root, RecordedStream *stream)
{
    char *path = support_format("%s" NOISE_PATH, root);
    if (stream->count > 0)
        support_write(path, stream->factors, stream->count * sizeof *stream->factors);
    free(path);
    free(stream->factors);
}
