#include "tests/simulation/readings.h"

Readings readings_take(Rng *rng, Protocol *protocol, const Noise *noise, double ratio, size_t runs)
{
    double *ratios = world_numbers(runs);
    size_t covered = 0, noisy = 0, affected = 0, kept = 0;

    for (size_t i = 0; i < runs; i++) {
        const Samples samples = protocol(rng, noise, ratio);
        const Judgement judged = world_judge(&samples);
        covered += judged.ratio.low <= ratio && ratio <= judged.ratio.high;
        noisy += judged.is_noisy;
        affected += judged.is_kept && judged.is_affected;
        if (judged.is_kept)
            ratios[kept++] = judged.ratio.value;
    }
    const Readings readings = {
        .covered = (double)covered / (double)runs,
        .noisy = (double)noisy / (double)runs,
        .affected = (double)affected / (double)runs,
        .p1 = stats_quantile(ratios, kept, 0.01),
        .median = stats_median(ratios, kept),
        .p99 = stats_quantile(ratios, kept, 0.99),
        .largest = stats_quantile(ratios, kept, 1),
    };
    free(ratios);
    return readings;
}
