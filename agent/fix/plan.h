/* Whether a layer can be split along Cout, and into which parts. */
#ifndef ANEFLEET_AGENT_FIX_PLAN_H
#define ANEFLEET_AGENT_FIX_PLAN_H

#include "agent/mil/layer.h"
#include "agent/model/conv.h"

/* Twice the window, since a compressed weight's notch is a little off the whole MiB. */
enum { PLAN_MARGIN_LINES = 2 * LATTICE_WINDOW_LINES };

/* With neither parts nor an obstacle, the layer needs no split. */
typedef struct {
    const char *obstacle; /* a clause; static */
    uint32_t parts;
    uint32_t rows[CONV_MAX_PARTS];
} Plan;

/* With `forced` 0, splits only a layer in the window. Else splits any into that many parts. */
Plan plan_layer(const MilFunction *function, const MilLayer *layer, uint32_t forced);

/* The fewest parts that keep the margin on 16 and 32 cores, and that the engine can take. They are
 * cut at multiples of `step`, and as nearly equal as that allows. No parts if there are none. */
Plan plan_rows(Weight weight, uint32_t step);

#endif
