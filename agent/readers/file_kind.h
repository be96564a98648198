/* What a file is, from its first bytes and then from its name. */
#ifndef ANEFLEET_AGENT_READERS_FILE_KIND_H
#define ANEFLEET_AGENT_READERS_FILE_KIND_H

#include "agent/mil/function.h"

/* A sound file, of a kind that we do not read. */
#define READER_OTHER_KIND "other_kind"

enum { FILE_KIND_HEAD_BYTES = 4096 };

/* What is nothing else is taken for a config, whose reader then says what is wrong with it. */
typedef enum { FILE_CONFIG, FILE_MIL_TEXT, FILE_PROTOBUF, FILE_SAFETENSORS } FileKind;

/* Fails with READER_OTHER_KIND, and names the kind. */
MUST_CHECK bool file_kind_check(Span head, const char *name, Error *err);

FileKind file_kind_of(Span head, const char *name);

/* Whether the name is that of a model in some other format. */
bool file_kind_is_foreign(const char *name);

#endif
