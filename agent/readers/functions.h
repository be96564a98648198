/* Collecting the layers of a Core ML model, a function at a time.
 *
 * A call runs one function of each stage. The one that counts for the time lost is the one with the
 * most to lose, and of equals the narrowest, which in a language model decodes a token. */
#ifndef ANEFLEET_AGENT_READERS_FUNCTIONS_H
#define ANEFLEET_AGENT_READERS_FUNCTIONS_H

#include "agent/mil/function.h"
#include "agent/network/network.h"

typedef struct {
    const char *name;
    size_t first_layer, end_layer;
    double bytes_at_risk;
    uint32_t stage, width;
} TimedFunction;

/* Set `network`, and zero the rest. */
typedef struct {
    Network *network;
    uint32_t first_stage; /* of what is being read */
    TimedFunction timed;  /* of the stage, so far */
    bool has_choice;      /* a stage has several functions */
    size_t unread;
} Collector;

MilVisitor collector_visitor(Collector *collector);

/* Adds the notes that are about all the functions. */
MUST_CHECK bool collector_finish(const Collector *collector, Error *err);

#endif
