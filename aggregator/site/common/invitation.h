/* How a reader takes part: the command to run, where its result goes, and where to report a
 * failure. All of it follows from the site's settings, and no address is made up. */
#ifndef ANEFLEET_AGGREGATOR_SITE_COMMON_INVITATION_H
#define ANEFLEET_AGGREGATOR_SITE_COMMON_INVITATION_H

#include "aggregator/site/common/page.h"

/* Whether results arrive through the repository's form, and not as uploads. */
bool invitation_is_by_form(const Site *site);

/* The command that runs the agent with `arguments`, which may be NULL. */
void invitation_command(Page *page, const char *arguments);

/* The plain command, where to run it, and what becomes of the result. */
void invitation_to_run(Page *page);

/* What the owner of a run that failed can do about it. */
void invitation_to_report(Page *page);

/* Stands in for a section with no data: what is missing, and the command that supplies it. */
void invitation_to_add(Page *page, const char *missing, const char *arguments);

#endif
