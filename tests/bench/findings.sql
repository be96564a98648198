-- The pairs that vote, with the medians and ratios that the aggregator worked out at intake.
CREATE VIEW pairs AS
SELECT * FROM read_csv('findings.csv') WHERE topic = 'pair' AND counts;
