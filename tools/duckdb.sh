#!/bin/sh
# Prints the path of DuckDB, which micromamba installs from conda-forge on first use.
set -eu
cd "$(dirname "$0")/.."
. tools/release/lib.sh

command -v duckdb && exit 0
command -v micromamba > /dev/null || die "put duckdb or micromamba on PATH"
program=$(conda_program duckdb-cli 1.5.1)
echo "${program%-cli}" # the package and its program differ in name
