/* What identifies an arm: the size of its weights, how it holds them, and its input's width. */
#ifndef ANEFLEET_COMMON_HARDWARE_SHAPE_H
#define ANEFLEET_COMMON_HARDWARE_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/label.h"

enum { SHAPE_MAX_CHANNELS = 1 << 24, SHAPE_MAX_WIDTH = 16384 /* the Neural Engine's own limit */ };

/* How an arm holds its weights. Each has a row in the table of shape.c. */
typedef enum {
    KIND_FP16,
    KIND_INT8,
    KIND_LUT8,
    KIND_LUT4,
    KIND_SPLIT_COUT,
    KIND_SPLIT_CIN,
    KIND_UNKNOWN, /* from a later release: kept, and never paired */
} Kind;

/* The numbers of Core ML's weight file. */
typedef enum {
    BLOB_NONE = 0,
    BLOB_FP16 = 1,
    BLOB_UINT8 = 3,
    BLOB_INT8 = 4,
    BLOB_UINT4 = 11
} BlobType;

typedef struct {
    const char *name;     /* in files */
    const char *label;    /* for people */
    const char *fix_name; /* in files, of a fix of this kind */
    uint32_t bits;        /* stored for each weight */
    bool split;           /* in parts, so that the formula does not apply to the whole */
    BlobType blob;        /* of its weights; BLOB_NONE if the agent cannot build it */
} KindInfo;

const KindInfo *kind_info(Kind kind);
const char *kind_name(Kind kind);
Kind kind_named(const char *name);

/* Cout x Cin, of the whole even if it is split. It has no padding. */
typedef struct {
    uint32_t cout, cin;
    Kind kind;
    uint32_t parts; /* 1 unless it is split; 0 for a split that does not say */
    uint32_t width; /* the input's last dimension */
} Shape;

/* In one part, and at width 1. */
Shape shape_of(uint32_t cout, uint32_t cin, Kind kind);

bool shape_equal(Shape a, Shape b);

/* Whether they differ in Cout and Cin at most. */
bool shape_alike(Shape a, Shape b);

uint64_t shape_bytes(Shape shape);

/* Decimal gigabytes of weights per second. */
double shape_gbps(Shape shape, double elapsed_ns);

/* The words of every screen and page. `times` is what stands between Cout and Cin. */
#define SHAPE_TIMES "x"

/* "FP16", "Cout split in 3". */
Label shape_kind_label(Shape shape);

/* "4096x2048", with its remarks. */
Label shape_label(Shape shape, const char *times);

/* "4096x2016/2048", or "4032/4096x2048" for a control of another Cout; with the remarks. */
Label shape_pair_label(Shape control, Shape probe, const char *times);

/* What was done to the probe: "pad to 4096x2080", "Cout split in 3". */
Label shape_fix_label(Shape fix, Shape probe, const char *times);

#endif
