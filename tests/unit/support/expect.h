/* Assertions that show the value that they found, and the line that asked. */
#ifndef ANEFLEET_TESTS_UNIT_SUPPORT_EXPECT_H
#define ANEFLEET_TESTS_UNIT_SUPPORT_EXPECT_H

#include <criterion/criterion.h>
#include <math.h>

#include "common/base/error.h"
#include "common/base/text.h"

/* These two end the test. `err` is what the call fills. */
#define must(call, err) cr_assert(call, "%s: %s", (err)->code, (err)->message)
#define must_count(found, wanted) must_count_at(__FILE__, __LINE__, found, wanted)

/* These go on. A text may be NULL. A number is right to one part in a million, and NAN equals NAN.
 */
#define expect_text(found, wanted) expect_text_at(__FILE__, __LINE__, found, wanted)
#define expect_number(found, wanted) expect_number_at(__FILE__, __LINE__, found, wanted)
#define expect_failure(call, err, wanted) expect_text((call) ? "no failure" : (err)->code, wanted)

void expect_text_at(const char *file, int line, const char *found, const char *wanted);
void expect_number_at(const char *file, int line, double found, double wanted);
void must_count_at(const char *file, int line, size_t found, size_t wanted);

#endif
