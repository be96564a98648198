/* The pieces that several pages share. */
#ifndef ANEFLEET_AGGREGATOR_SITE_COMMON_COMPONENTS_H
#define ANEFLEET_AGGREGATOR_SITE_COMMON_COMPONENTS_H

#include "aggregator/site/common/page.h"

#define NO_PART_OF_THE_VERDICT " <small>no part of the verdict</small>"

/* The style sheet's name for a ratio's class: "flat", "milder", "notch" or "none". */
const char *component_class_style(double ratio);

/* The same of a headline. One with a caveat never looks flat. */
const char *component_headline_style(const Headline *headline);

/* "27.2.1", "27.3 beta" or "not recorded". */
Label component_version(const MacOS *os);

/* As words_answer, or "not measured yet". */
const char *component_chip_answer(const SiteChip *chip);

const char *component_anec(CompilerFlag outcome);

void component_class(Page *page, double ratio);
void component_headline(Page *page, const Headline *headline);

/* The large badge beside a page's title, in a newcomer's words. */
void component_answer(Page *page, const Headline *headline, const char *words);

/* A published figure's credit as a list item, with each https address in it as a link. */
void component_credit(Page *page, const char *credit);

void component_gain(Page *page, double speedup);
void component_source(Page *page, Source source);

/* The version, with the build under it. */
void component_os(Page *page, const MacOS *os);

/* Goes under a probe's shape. */
void component_control(Page *page, Shape control);

/* The probe's shape, with whatever sets this experiment apart from a default run under it. */
void component_experiment(Page *page, const Experiment *experiment);

/* The name, as a link if there is a page. */
void component_chip(Page *page, const char *name);
void component_input(Page *page, const Input *input);

/* Stands in for a section with no data. */
void component_empty(Page *page, const char *text);

/* One large figure, inside <dl class='stats'>. */
void component_stat(Page *page, const char *title, const char *figure, const char *note);

/* The ratio, or both figures if it is split. */
Label component_ratio(const Verdict *verdict);

/* Empty for an input that has no date. */
Label component_day(const Input *input);

/* A table of runs. */
void component_runs(Page *page, const Input *const *runs, size_t count);

#endif
