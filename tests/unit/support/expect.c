#include "tests/unit/support/expect.h"

void expect_text_at(const char *file, int line, const char *found, const char *wanted)
{
    cr_expect(text_equal(found, wanted), "%s:%d: found \"%s\", wanted \"%s\"", file, line,
              found ? found : "(null)", wanted ? wanted : "(null)");
}

void expect_number_at(const char *file, int line, double found, double wanted)
{
    const bool right = isnan(wanted) ? isnan(found) : fabs(found - wanted) <= 1e-6 * fabs(wanted);

    cr_expect(right, "%s:%d: found %.9g, wanted %.9g", file, line, found, wanted);
}

void must_count_at(const char *file, int line, size_t found, size_t wanted)
{
    cr_assert_eq(found, wanted, "%s:%d: found %zu, wanted %zu", file, line, found, wanted);
}
