/* The sections that the screen and the piped lines share. Each starts with a blank line, or adds
 * nothing. */
#ifndef ANEFLEET_AGENT_CHECK_RENDER_DETAILS_H
#define ANEFLEET_AGENT_CHECK_RENDER_DETAILS_H

#include "agent/check/render/page.h"

/* For each shape that is not clear everywhere, its outcome on each chip. */
void details_add_outcomes(Page *page);

void details_add_timelines(Page *page);

/* What a converter can do. */
void details_add_fixes(Page *page);

/* The `fix` command for each Core ML model that it would help. Returns whether that is all the
 * advice that there is. */
bool details_add_commands(Page *page);

void details_add_measured(Page *page, const MeasuredFixes *timed);

/* Returns whether something was not checked. */
bool details_add_notes(Page *page);

#endif
