/* What the cross-chip table (schemas/table.schema.json) says about each chip. */
#ifndef ANEFLEET_AGENT_CHECK_FLEET_TABLE_H
#define ANEFLEET_AGENT_CHECK_FLEET_TABLE_H

#include "common/verdict/pair.h"

/* The source of what this Mac has measured itself. It is trusted before the table. */
#define FLEET_TABLE_OWN_SOURCE "this_mac"

enum { FLEET_TABLE_MAX_UNLISTED_CHIPS = 1024 };

/* A row of the table: a probe against its control. Strings point into the FleetTable. */
typedef struct {
    Shape shape;
    double ratio;
    double lost_ns_per_byte; /* the probe's time for a byte, less the control's; may be NAN */
    const char *source;
    MacOS os;
    double machines; /* 0 if not known */
    bool scheduled;
    size_t position; /* orders the rows as the table does */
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
    bool is_narrowed;        /* to some chips */
    VEC(ChipEvidence) chips; /* the table's and all others that we know, in order of display */

    size_t chips_left_out; /* that are not in our list, past FLEET_TABLE_MAX_UNLISTED_CHIPS */
    size_t bad_rows;       /* of the wanted chips, which were passed over */
    Error first_bad_row;
} FleetTable;

/* From a file, a URL, or with NULL the table that was built in. With `chips`, a list such as
 * "M1,m4-pro", it looks at no other chip's rows. Fails as json_read_file or http_get does, with
 * `unknown_schema`, with `usage` for a chip that is not known, or with `bad_field` if the wanted
 * chips have bad rows and no others. Call fleet_table_free either way. */
MUST_CHECK bool fleet_table_load(FleetTable *table, const char *origin, const char *chips,
                                 Error *err);

/* NULL if it has no such chip. */
ChipEvidence *fleet_table_find(const FleetTable *table, const char *name);

/* The chip of that name, which is added if need be. Gives NULL if the table is narrowed to others,
 * and fails only for want of memory. It moves the other chips. */
MUST_CHECK bool fleet_table_admit(FleetTable *table, const Chip *named, ChipEvidence **chip,
                                  Error *err);

/* Takes the place of any other measurement of that shape. Fails only for want of memory. */
MUST_CHECK bool fleet_table_add_own(ChipEvidence *chip, Measurement measurement, Error *err);

void fleet_table_free(FleetTable *table);

/* Above zero if `a` is to be believed rather than `b`: by source, then the newest macOS that has
 * enough machines. */
int fleet_table_compare_trust(const ChipEvidence *chip, const Measurement *a, const Measurement *b);

#endif
