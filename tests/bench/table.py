"""How fast `table` is: against DuckDB, and against itself on a larger store."""
import csv
import io

from measuring import (AGGREGATOR, HERE, ROOT, Series, at_least, at_most, in_turn, require, result,
                       run)

# These runs are short, so there are more of them.
REPEATS = 5

# The export is rounded too, so a figure may differ by one in its last printed digit.
ROUNDED = {"off_us": 0.1, "on_us": 0.1, "off_gbps": 0.1, "on_gbps": 0.1, "ratio": 0.001,
           "low": 0.001, "high": 0.001, "min": 0.001, "max": 0.001}
# These come from the timeline, which DuckDB is spared.
NOT_COMPARED = {"beta", "current"}


def our_table(store):
    return run(AGGREGATOR, "table", "--allow-simulated", "--format", "csv", "--db", store)


def read_rows(text):
    """Each row's rounded figures, under the rest of its fields."""
    rows = list(csv.DictReader(io.StringIO(text)))
    figures = {tuple(sorted(field for field in row.items()
                            if field[0] not in {*ROUNDED, *NOT_COMPARED})):
               {name: row[name] for name in ROUNDED} for row in rows}
    require(len(figures) == len(rows) > 0, "a table is empty, or repeats a row")
    return figures


def check_agreement(our_text, their_text):
    """Returns the number of rows."""
    ours, theirs = read_rows(our_text), read_rows(their_text)
    odd = ours.keys() ^ theirs.keys()
    require(not odd, f"only one of `table` and DuckDB has the row {min(odd, default=None)}")
    for row, figures in ours.items():
        for name, step in ROUNDED.items():
            a, b = figures[name], theirs[row][name]
            require(a == b or a and b and abs(float(a) - float(b)) < 1.5 * step,
                    f"`table` has {name} {a} and DuckDB has {b} in the row {row}")
    return len(ours)


def timed_in_turn(runs, *tasks):
    """Each task's time, peak memory and output. A first run fills the page cache."""
    return [(Series((1000 * done.seconds for done in timed), "ms"),
             max(done.peak_mb for done in timed), first.output)
            for first, *timed in in_turn(1 + runs, *tasks)]


def against_duckdb(store, flat_files, source, runs):
    """Our time and peak, DuckDB's time, and a line about DuckDB."""
    duckdb = run(ROOT / "tools" / "duckdb.sh", cwd=ROOT).output.strip()
    version = run(duckdb, "--version").output.split()[0]
    query = (HERE / f"{source}.sql").read_text() + (HERE / "rows.sql").read_text()
    (ours, peak_mb, our_text), (theirs, their_peak_mb, their_text) = timed_in_turn(
        runs, lambda: our_table(store),
        lambda: run(duckdb, "-no-init", "-csv", "-nullvalue", "", "-c", query, cwd=flat_files))
    return ours, peak_mb, theirs, (
        f"{theirs}, {their_peak_mb:.0f} MB: DuckDB {version} on flat/{source}.csv, whose "
        f"{check_agreement(our_text, their_text):,} rows agree with ours")


def from_findings(fleet, runs):
    ours, peak_mb, theirs, baseline = against_duckdb(
        fleet.store(fleet.size), fleet.flat_files(fleet.size, "--no-samples"), "findings",
        runs * REPEATS)
    yield result(f"table from a store of {fleet.size:,}", f"{ours}, {peak_mb:.0f} MB", baseline,
                 at_least(theirs.median / ours.median, 2, " times as fast"),
                 at_most(peak_mb, 128, " MB"))


def from_samples(fleet, runs):
    ours, peak_mb, theirs, baseline = against_duckdb(
        fleet.store(fleet.small_size), fleet.flat_files(fleet.small_size), "samples", runs)
    yield result(f"table from a store of {fleet.small_size:,}", f"{ours}, {peak_mb:.0f} MB",
                 baseline, at_least(theirs.median / ours.median, 2, " times as fast"))


def scale(fleet, runs):
    large_store, store = fleet.store(fleet.large_size), fleet.store(fleet.size)
    (large, peak_mb, _), (usual, _, _) = timed_in_turn(
        runs * REPEATS, lambda: our_table(large_store), lambda: our_table(store))
    yield result(f"table from a store of {fleet.large_size:,}", f"{large}, {peak_mb:.0f} MB",
                 f"{usual}: our own, from {fleet.size:,}",
                 at_most(large.median / usual.median, 12, " times its time"),
                 at_most(peak_mb, 512, " MB"))
