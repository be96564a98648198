#!/bin/sh
# embed.sh OUTPUT.c SYMBOL FILE..
# Writes the files as a table of assets (common/base/asset.h). An unchanged OUTPUT is left alone.
set -eu

output=$1
symbol=$2
shift 2

generate() {
    echo '#include "common/base/asset.h"'
    index=0
    for file in "$@"; do
        echo "static const unsigned char file_${index}[] = {"
        od -An -v -tu1 "$file" | sed 's/\([0-9]\{1,\}\)/\1,/g'
        echo '0};'
        index=$((index + 1))
    done
    echo "const Asset ${symbol}[] = {"
    index=0
    for file in "$@"; do
        echo "{\"${file##*/gen/}\", (const char *)file_$index, sizeof file_$index - 1},"
        index=$((index + 1))
    done
    echo '{0}};'
}

mkdir -p "$(dirname "$output")"
generate "$@" > "$output.$$"
if cmp -s "$output.$$" "$output"; then rm "$output.$$"; else mv "$output.$$" "$output"; fi
