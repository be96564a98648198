/* Printing for a person. On a terminal, sentences are wrapped between words; anywhere else the text
 * goes out as it is, for the programs that read it.
 *
 * A line that holds two blanks in a row is a table's or a command's, and is never wrapped. */
#ifndef ANEFLEET_COMMON_BASE_CONSOLE_H
#define ANEFLEET_COMMON_BASE_CONSOLE_H

#include <stdio.h>

#include "common/base/buf.h"

bool console_is_terminal(FILE *stream);

/* Whether it is a terminal that can rewrite a line. */
bool console_can_redraw(FILE *stream);

/* The same, unless NO_COLOR is set (https://no-color.org). */
bool console_has_colour(FILE *stream);

/* Appends `text` as a terminal is to get it. */
void console_wrap(const char *text, Buf *out);

/* Fails as file_print does. */
MUST_CHECK bool console_print(FILE *stream, const Buf *text, Error *err);

/* To standard error, where nothing could be done about a failure. */
void console_tell(const Buf *text);
void console_say(const char *format, ...) PRINTF_LIKE(1);

#endif
