/* What the cross-chip table (schemas/table.schema.json) says about each chip. */
#ifndef ANEFLEET_AGENT_CHECK_FLEET_TABLE_H
#define ANEFLEET_AGENT_CHECK_FLEET_TABLE_H

#include "common/verdict/pair.h"

/* A row of the table: an FP16 probe against its control. Strings point into the FleetTable. */
typedef struct {
    Shape shape;
    double ratio;
    double lost_ns_per_byte; /* the probe's time for a byte, less the control's; may be NAN */
    const char *source;
    MacOS os;
    double machines; /* 0 if not known */
    bool scheduled;
} Measurement;

typedef struct {
    char name[CHIP_NAME_CAPACITY];
    uint32_t cores;
    NotchClass notch_class; /* CLASS_UNKNOWN if the table has no verdict */
    const char *source;     /* of that verdict; may be NULL */
    double ratio, machines; /* behind it; NAN if not known */
    bool disputed;
    bool elsewhere;    /* flat on its lattice, and still slow at another shape */
    const char *since; /* the macOS that gave it that verdict; may be NULL */
    const char
        *remarks; /* its timeline in words, if there is more to say than the class; or NULL */
    VEC(Measurement) measurements; /* the most trusted one of each shape */
} ChipEvidence;

typedef struct {
    cJSON *document;
    bool simulated;
    VEC(ChipEvidence) chips; /* the table's and all others that we know, in order of display */
} FleetTable;

/* From a file, a URL, or with NULL the table that was built in. Fails as json_read_file or http_get
 * does, or with `unknown_schema` or `bad_field`. Call fleet_table_free either way. */
MUST_CHECK bool fleet_table_load(FleetTable *table, const char *origin, Error *err);

/* Keeps only the chips of a list such as "M1,m4-pro". Fails with `usage`. */
MUST_CHECK bool fleet_table_select(FleetTable *table, const char *names, Error *err);

/* NULL if it has no such chip. */
ChipEvidence *fleet_table_find(const FleetTable *table, const char *name);

void fleet_table_free(FleetTable *table);

/* Above zero if `a` is to be believed rather than `b`: by source, then the newest macOS that has
 * enough machines. */
int fleet_table_compare_trust(const ChipEvidence *chip, const Measurement *a, const Measurement *b);

#endif
