-- The rows of `table --format csv`, from the view `pairs`. docs/verdicts.md has the rules.
WITH votes AS (
    SELECT chip, ane_cores, cout, cin_off, cin_on, kind, route, dialect, protocol, scheduled,
           os_version, os_build, source, simulated, cout_off, parts, width, machine,
           count(*) AS runs, median(off_value) AS off_ns, median(on_value) AS on_ns,
           median(ratio) AS ratio, min(low) AS low, min(high) AS high
    FROM pairs WHERE width <= 64 GROUP BY ALL
), cells AS MATERIALIZED (
    SELECT chip, ane_cores, cout, cin_off, cin_on, kind, route, dialect, protocol, scheduled,
           os_version, os_build, source, simulated, cout_off, parts, width,
           count(*) AS machines, sum(runs) AS runs, median(off_ns) AS off_ns,
           median(on_ns) AS on_ns, median(ratio) AS ratio, min(low) AS low, min(high) AS high,
           list_sort(list(ratio)) AS ratios
    FROM votes GROUP BY ALL
), tails AS (
    -- The chance that at most k of n votes lie below the true median.
    SELECT n, sum(exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * ln(2)))
                  OVER (PARTITION BY n ORDER BY k) AS chance
    FROM (SELECT n, unnest(range(n // 2)) AS k FROM (SELECT DISTINCT machines AS n FROM cells))
), ranks AS (
    SELECT n AS machines, count(*) AS rank FROM tails WHERE 2 * chance <= 0.05 GROUP BY n
)
SELECT chip, cout, cin_off, cin_on, kind, route, dialect, protocol, scheduled,
       replace(os_version, 'macOS ', '') AS os_version, replace(os_build, 'build ', '') AS os_build,
       source, machines, runs,
       round(off_ns / 1000, 1) AS off_us, round(on_ns / 1000, 1) AS on_us,
       round(2 * cout_off * cin_off / off_ns, 1) AS off_gbps,
       round(2 * cout * cin_on / on_ns, 1) AS on_gbps,
       round(ratio, 3) AS ratio,
       round(if(runs = 1, low, ratios[rank]), 3) AS low,
       round(if(runs = 1, high, ratios[-rank]), 3) AS high,
       round(ratios[1], 3) AS min, round(ratios[-1], 3) AS max,
       CASE WHEN cells.ratio >= 2 THEN 'm3_class_notch'
            WHEN cells.ratio >= 1.3 THEN 'milder_1mib_slowdown'
            ELSE 'no_notch' END AS class,
       NULL AS credit, simulated, cout_off, parts, width
FROM cells LEFT JOIN ranks USING (machines)
-- A flat 16-core pair says nothing of a 32-core chip.
WHERE ane_cores < 32 OR (2 * cout * cin_on) % (32 * 1024 * 1024) = 0 OR ratios[-1] >= 1.3
ORDER BY ALL;
