#!/bin/sh
# Prints the path of the DuckDB on PATH, or else of conda-forge's.
set -eu
. tools/release/lib.sh

command -v duckdb && exit 0
command -v micromamba > /dev/null || die "put duckdb or micromamba on PATH"
program=$(conda_program duckdb-cli 1.5.1)
echo "${program%-cli}"
