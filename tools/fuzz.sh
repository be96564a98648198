#!/usr/bin/env bash
# Runs one built fuzz target and prints how far it got: fuzz.sh BUILD TARGET SECONDS
set -euo pipefail

build=$1 target=$2 seconds=$3
grown=$build/corpus/$target
log=$build/$target.log
mkdir -p "$grown" "$build/findings"

TIMEFORMAT='cpu_seconds: %0U user, %0S system'
if ! { time "$build/bin/fuzz-$target" -max_total_time="$seconds" -max_len=32768 -timeout=60 \
    -print_final_stats=1 -artifact_prefix="$build/findings/$target-" \
    "$grown" "tests/fuzz/corpus/$target"; } > "$log" 2>&1; then
    grep -v '^#[0-9]' "$log" | tail -n 80 >&2
    exit 1
fi
echo "$target: no finding. $(grep '^Done ' "$log"), $(grep -o 'cov: [0-9]*' "$log" | tail -n 1)," \
    "$(tail -n 1 "$log")"
