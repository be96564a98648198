/* The timeline in words. The commands, the site and the feed all say it this way, and `check`
 * repeats it from the table. */
#ifndef ANEFLEET_AGGREGATOR_RENDER_WORDS_H
#define ANEFLEET_AGGREGATOR_RENDER_WORDS_H

#include "aggregator/analysis/table.h"

/* Where the installer puts it, as a shell takes it. It need not be on PATH. */
#define WORDS_INSTALLED_AGENT "~/Library/Application\\ Support/anefleet/bin/anefleet-agent"

/* A sentence or two, passed by value. */
typedef struct {
    char text[KIB];
} Words;

/* Appends what fits. */
void words_add(Words *words, const char *format, ...) PRINTF_LIKE(2);

/* "1 Mac", "20 Macs" */
Label words_macs(uint32_t machines);

/* "27.2.1", "27.3 beta 26C5047e" or "not recorded" */
Label words_os(const MacOS *os);

/* "notch", "milder", "flat", "split" or "no verdict". With a caveat, a flat headline is "partly
 * flat" or "all slow". */
const char *words_class(const Verdict *verdict);
const char *words_headline(const Headline *headline);

/* The same for a newcomer, as the agent says it: "affected", "not affected" and so on. A split or a
 * caveat has words of its own. */
const char *words_answer(const Headline *headline);

/* "3.22", or both figures if it is split: "1.01 or 3.22". "" if there is none. */
Label words_ratio(const Verdict *verdict);

/* "flat since 27.2.1 (20 Macs); notch 3.2x before". The second is "" where it would say no more
 * than the class and the ratio do. */
Words words_summary(const Timeline *chip);
Words words_remarks(const Timeline *chip);

/* "3 open machines", "1 published figure" */
Label words_voters(const Verdict *verdict);

/* Sentences: what chose the headline, and what disputes it, which may be "". */
Words words_rule(const Timeline *chip);
Words words_dispute(const Headline *headline);

/* What became of a run. Only one that is behind its chip's verdict is said to count. */
typedef struct {
    bool counts;
    const char *lead; /* a sentence */
    Words more;       /* on its machine's vote; "" unless some of it is in the table */
} RunWords;

RunWords words_standing(const Table *table, const Input *input);

/* A few words on where a step stands in its chip's timeline. */
const char *words_place(Place place);

/* "at the step compile: ...", of a step with a failure. */
Words words_failure(const Step *step);

/* What is to be said beside a cell's evidence, with a comma before each part; may be "". */
Label words_doubts(const Cell *cell);

/* The line that runs a preset, or with NULL the chip's own: through the installer at `public_url`,
 * or with NULL on an agent that is installed. */
Words words_command(const char *public_url, const char *preset);

#endif
