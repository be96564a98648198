/* The pieces that several pages share. */
#ifndef ANEFLEET_AGGREGATOR_SITE_COMMON_COMPONENTS_H
#define ANEFLEET_AGGREGATOR_SITE_COMMON_COMPONENTS_H

#include "aggregator/site/common/page.h"

/* The style sheet's name for a ratio's class: "flat", "milder", "notch" or "none". */
const char *component_class_style(double ratio);

/* "4096×2048", with its kind unless that is FP16. */
Label component_shape(Shape shape);

/* "27.2.1", or "not recorded". */
const char *component_version(const MacOS *os);

/* "pad to 4096×2080" or "Cout split" */
Label component_fix(Shape fix);

const char *component_anec(CompilerFlag outcome);

void component_class(Page *page, double ratio);
void component_gain(Page *page, double speedup);
void component_source(Page *page, Source source);

/* The version, with the build under it. */
void component_os(Page *page, const MacOS *os);

/* The probe's shape, with whatever sets this experiment apart from a default run under it. */
void component_experiment(Page *page, const Experiment *experiment);

/* The name, as a link if there is a page. */
void component_chip(Page *page, const char *name);
void component_input(Page *page, const Input *input);

/* The command that runs the agent with `arguments`, which may be NULL. */
void component_command(Page *page, const char *arguments);

/* Stands in for a section with no data: what is missing, and the command that supplies it. */
void component_invitation(Page *page, const char *missing, const char *arguments);

/* One large figure, inside <dl class='stats'>. */
void component_stat(Page *page, const char *title, const char *figure, const char *note);

/* `columns` ends with NULL. A title that starts with '>' heads a column of numbers. */
void component_table_begin(Page *page, const char *caption, const char *const columns[]);

/* Says so if `left_out` rows are not shown. */
void component_table_end(Page *page, size_t left_out);

/* Starts a row of a table and its heading cell, which the next cell ends. */
void component_row(Page *page);

/* Starts a cell for the caller to fill, and returns `page`. */
Page *component_cell(Page *page);

/* Whole cells. The interval and the time go under the figure, if they are known. */
void component_number(Page *page, Label number);
void component_ratio(Page *page, Estimate ratio);
void component_speed(Page *page, double gbps, double elapsed_ns);

/* How much of a run is in the table. */
typedef enum {
    CONTRIBUTION_WHOLE,
    CONTRIBUTION_PART,
    CONTRIBUTION_DUPLICATE,
    CONTRIBUTION_NONE,
} Contribution;

Contribution component_contribution(const Fleet *fleet, const Input *input);

/* A table of runs. */
void component_runs(Page *page, const Input *const *runs, size_t count);

#endif
