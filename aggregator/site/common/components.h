/* The pieces that several pages share. */
#ifndef ANEFLEET_AGGREGATOR_SITE_COMMON_COMPONENTS_H
#define ANEFLEET_AGGREGATOR_SITE_COMMON_COMPONENTS_H

#include "aggregator/site/common/page.h"

/* The style sheet's name for a ratio's class: "flat", "milder", "notch" or "none". */
const char *part_class_style(double ratio);

/* "4096×2048", with its kind unless that is FP16. */
Label part_shape(Shape shape);

/* "27.2.1", or "not recorded". */
const char *part_version(const MacOS *os);

/* "pad to 4096×2080" or "Cout split" */
Label part_fix(Shape fix);

const char *part_anec(AnecOutcome outcome);

void part_class(Page *page, double ratio);
void part_gain(Page *page, double speedup);
void part_source(Page *page, Source source);

/* The version, with the build under it. */
void part_os(Page *page, const MacOS *os);

/* The probe's shape, with whatever sets this experiment apart from a default run under it. */
void part_experiment(Page *page, const Experiment *experiment);

/* The name, as a link if there is a page. */
void part_chip(Page *page, const char *name);
void part_input(Page *page, const Input *input);

/* The command that runs the agent with `arguments`, which may be NULL. */
void part_command(Page *page, const char *arguments);

/* Stands in for a section with no data: what is missing, and the command that supplies it. */
void part_invitation(Page *page, const char *missing, const char *arguments);

/* One large figure, inside <dl class='stats'>. */
void part_stat(Page *page, const char *title, const char *figure, const char *note);

/* `columns` ends with NULL. A title that starts with '>' heads a column of numbers. */
void part_table_begin(Page *page, const char *caption, const char *const columns[]);

/* Says so if `left_out` rows are not shown. */
void part_table_end(Page *page, size_t left_out);

/* Starts a row of a table and its heading cell, which the next cell ends. */
void part_row(Page *page);

/* Starts a cell for the caller to fill, and returns `page`. */
Page *part_cell(Page *page);

/* Whole cells. The interval and the time go under the figure, if they are known. */
void part_number(Page *page, Label number);
void part_ratio(Page *page, Estimate ratio);
void part_speed(Page *page, double gbps, double elapsed_ns);

/* How much of a run is in the table. */
typedef enum {
    CONTRIBUTION_WHOLE,
    CONTRIBUTION_PART,
    CONTRIBUTION_DUPLICATE,
    CONTRIBUTION_NONE,
} Contribution;

Contribution part_contribution(const Fleet *fleet, const Input *input);

/* A table of runs. */
void part_runs(Page *page, const Input *const *runs, size_t count);

#endif
