/* Invented runs, as the JSON text that a bundle holds (schemas/result.schema.json), and what the
 * real decoder and judge make of them. The same arguments always give the same text.
 *
 * Results are scratch (scratch.h). In JSON that is passed in, ' stands for ". */
#ifndef ANEFLEET_TESTS_UNIT_SUPPORT_PAYLOAD_H
#define ANEFLEET_TESTS_UNIT_SUPPORT_PAYLOAD_H

#include "common/verdict/assessment.h"
#include "tests/unit/support/scratch.h"

#define PAYLOAD_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Any JSON */

cJSON *payload_parse(const char *json);
const char *payload_print(const cJSON *document);

/* The object with more members, which replace their namesakes: "'kind': 'conv_int8'". */
const char *payload_with(const char *object, const char *members);

/* The document with `value` at a path such as "scans/0/name". NULL removes the member. */
const char *payload_set(const char *document, const char *path, const char *value);

/* `count` copies with commas between them. They can stand wherever a list takes one item. */
const char *payload_repeat(const char *item, size_t count);

/* Arms. Each round has three equal calls. */

const char *payload_arm(const char *role, uint32_t cout, uint32_t cin, double us); /* 12 rounds */
const char *payload_rounds(const char *role, uint32_t cout, uint32_t cin, const double *us,
                           size_t rounds);

/* The stock pair's arms: 4096x2016 and 4096x2048. */
const char *payload_control(double us);
const char *payload_probe(double us);

/* A fix of 4096x2048. `axis` is "cout" or "cin". */
const char *payload_split(const char *axis, uint32_t parts, double us);

/* Scans */

#define payload_scan(...) payload_scan_of(PAYLOAD_LIST(__VA_ARGS__))
const char *payload_scan_of(const char *const arms[]);
const char *payload_pair(uint32_t cout, uint32_t cin_off, uint32_t cin_on, double off_us,
                         double on_us);
const char *payload_stock(double off_us, double on_us);

/* The stock pair, whose probe takes `first` times as long as its control in the first `count` of
 * 12 rounds, and `rest` times in the others. */
const char *payload_uneven(size_t count, double first, double rest);

/* The stock pair and 4096xCIN for each of `cins`, which ends with 0. Per byte, the probe is `depth`
 * times as slow as full speed, and a straight ramp reaches full speed `lines` to either side. A
 * channel of Cin is 8 lines. */
const char *payload_sweep(double depth, double lines, const uint32_t *cins);

const char *payload_floor(double us);
#define PAYLOAD_FAILED_SCAN "{'name': 'scan', 'status': 'failed', 'error': {'step': 'load'}}"

/* Runs: on an M4 Pro of no known model, under macOS 27.2.1 (26B131), on 2026-12-25. */

#define payload_run(...) payload_run_of(PAYLOAD_LIST(__VA_ARGS__))
const char *payload_run_of(const char *const scans[]);
const char *payload_stock_run(double off_us, double on_us);

/* An M3 Ultra's ratios on the stock pair and the two decisive ones. 0 leaves a pair out. */
const char *payload_ultra(double stock, double first, double second);

const char *payload_on_chip(const char *run, const char *chip);
const char *payload_on_macos(const char *run, const char *os); /* "27.0.1/26A434" */

/* As the aggregator's record of a profiler file: a "report", a "summary" or a "log". The last two
 * keep only the first call of each arm, as its median. */
const char *payload_as_record(const char *run, const char *form);

/* A run's "energy": one mirrored cycle of the stock pair, 1,000 evaluations a block. The Mac idles
 * at 5 W, the control adds 10 W, and the probe 20 W. */
const char *payload_energy(uint32_t block_s, uint32_t idle_s);

/* What the product makes of a run or a record. The first two fail the test on a refusal. */

const Run *payload_decode(const char *run);
const Assessment *payload_assess(const char *run);
const Error *payload_refusal(const char *run); /* its code is "" if the run is decoded */

#endif
