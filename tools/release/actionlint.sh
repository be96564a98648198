#!/bin/sh
# Checks the GitHub workflows with the actionlint on PATH, or else conda-forge's.
set -eu
. tools/release/lib.sh

if command -v actionlint > /dev/null; then
    actionlint=actionlint
elif command -v micromamba > /dev/null; then
    actionlint=$(conda_program actionlint 1.7.12)
else
    say "SKIPPED actionlint: neither it nor micromamba is on PATH"
    exit 0
fi
"$actionlint" .github/workflows/*.yml
