/* The notifications that follow a scheduled run, which nobody sees on a screen. */
#ifndef ANEFLEET_AGENT_RUN_NOTICE_H
#define ANEFLEET_AGENT_RUN_NOTICE_H

#include "agent/run/offer.h"

/* After offer_make: one if the verdict is not that of this Mac's last macOS, and one if the result
 * waits for its owner to submit it. */
void notice_post(const Offer *offer, const History *history);

#endif
