/* --noise: hands a recorded stream to the stand-ins. */
#ifndef VIRTUAL_MAC_REPLAY_H
#define VIRTUAL_MAC_REPLAY_H

#include "tests/virtual-mac/launcher/options.h"
#include "tests/virtual-mac/recording/recording.h"

/* The stream that the options name; an empty one without --noise. Ends the process if the file or
 * the name is wrong. */
RecordedStream replay_read(const Options *options);

/* Writes the factors, if there are any, to NOISE_PATH under `root`, and frees them. */
void replay_place(const char *root, RecordedStream *stream);

#endif
