-- The pairs that vote, with their medians and ratios worked out again from the raw samples.
-- findings.csv only says which pairs there are, on which machine, and which of them count.
CREATE VIEW pairs AS
WITH medians AS MATERIALIZED (
    SELECT input, cout, cin, round, median(ns) AS ns
    FROM read_csv('samples.csv')
    GROUP BY GROUPING SETS ((input, cout, cin, round), (input, cout, cin))
), rounds AS (
    SELECT pair.* EXCLUDE (off_value, on_value, ratio, low, high),
           any_value(control.ns) FILTER (control.round IS NULL) AS off_value,
           any_value(probe.ns) FILTER (probe.round IS NULL) AS on_value,
           list_sort(list(probe.ns / control.ns) FILTER (probe.round IS NOT NULL)) AS ratios
    FROM read_csv('findings.csv') AS pair
    JOIN medians AS control
      ON control.input = pair.input AND control.cout = pair.cout AND control.cin = pair.cin_off
    JOIN medians AS probe
      ON probe.input = pair.input AND probe.cout = pair.cout AND probe.cin = pair.cin_on
     AND probe.round IS NOT DISTINCT FROM control.round
    WHERE topic = 'pair' AND counts
    GROUP BY ALL
)
-- Every run of the generated fleet has 12 rounds, whose interval is from the 3rd to the 10th.
SELECT *, list_median(ratios) AS ratio, ratios[3] AS low, ratios[10] AS high FROM rounds;
