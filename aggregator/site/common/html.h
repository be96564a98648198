/* Writing HTML, SVG and Atom so that text stays text. Failure shows in buf_check. */
#ifndef ANEFLEET_AGGREGATOR_SITE_COMMON_HTML_H
#define ANEFLEET_AGGREGATOR_SITE_COMMON_HTML_H

#include "common/base/buf.h"
#include "common/base/label.h"

#define HTML_UNKNOWN "–"
#define HTML_TIMES "×" /* for the labels of shapes */

/* printf in which the format is markup and every %s is text: made printable, cut at about 4 KiB
 * and escaped, for an element or a quoted attribute. The other conversions are %u, %zu, %.Nf with
 * one digit, and %%. */
void html(Buf *out, const char *format, ...) PRINTF_LIKE(2);

/* Appends `text`, escaped, and frees it. If making it failed, so does `out`. */
void html_take(Buf *out, Buf *text);

/* Appends an error's text, escaped and without the file paths that would name its user. */
void html_without_paths(Buf *out, const char *text);

/* "3.22×", or HTML_UNKNOWN for NAN. */
Label label_figure(double value, int decimals, const char *unit);
Label label_ratio(double ratio);
Label label_microseconds(double elapsed_ns);
Label label_millijoules(double joules);

/* "2.09–2.22", or HTML_UNKNOWN. */
Label label_range(double low, double high);

/* "12,500", then "1 machine" and "12,500 machines". */
Label label_number(size_t number);
Label label_count(size_t count, const char *noun);

#endif
