#!/bin/sh
# `make release`, from the RELEASE_ variables that the dist workflow sets.
set -eu

key=
if [ -n "${RELEASE_KEY:-}" ]; then
    key=$(mktemp)
    trap 'rm -f "$key"' EXIT
    printf '%s\n' "$RELEASE_KEY" > "$key"
fi
unset RELEASE_KEY
make release URL="${RELEASE_URL:-}" SERVER="${RELEASE_SERVER:-}" \
    REPOSITORY="${RELEASE_REPOSITORY:-}" KEY="$key"
