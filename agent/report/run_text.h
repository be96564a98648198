/* Assessment as text for a terminal. Whatever came from a bundle is made safe to print. */
#ifndef ANEFLEET_AGENT_REPORT_RUN_TEXT_H
#define ANEFLEET_AGENT_REPORT_RUN_TEXT_H

#include "common/verdict/assessment.h"

#define RUN_TEXT_MAX_BYTES (4 * MIB)
#define RUN_TEXT_SIMULATED                                                                         \
    "SIMULATED: these figures come from a virtual Mac and are not measurements.\n"

/* The figures, ending with the verdict. */
void run_text_assessment(const Assessment *assessment, Buf *out);

/* What the bundle holds, for someone who is deciding whether to publish it. */
void run_text_contents(const Run *run, size_t packed_bytes, Buf *out);

/* Lines of the assessment that the summary has too: the Mac, the deciding pair's figures, and what
 * may have moved them, if anything. */
void run_text_host(const Run *run, Buf *out);
void run_text_evidence(const Pair *pair, Buf *out);
void run_text_route(const Run *run, Buf *out);
void run_text_conditions(const Run *run, Buf *out);

#endif
