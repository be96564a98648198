/* Ctrl-C, SIGTERM and SIGHUP as a request to stop, so that there is time to clean up. */
#ifndef ANEFLEET_AGENT_PROCESS_INTERRUPT_H
#define ANEFLEET_AGENT_PROCESS_INTERRUPT_H

#include "common/base/error.h"

#define ERROR_INTERRUPTED "interrupted"

/* Between these two calls the signals only set a flag. Under nohup, SIGHUP stays ignored. */
void interrupt_catch(void);
void interrupt_release(void);

bool interrupt_requested(void);

/* Fails with `interrupted` once a stop was requested. */
MUST_CHECK bool interrupt_check(Error *err);

#endif
