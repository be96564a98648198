#!/bin/sh
# Prints the path of the zig that builds a release: $ZIG, the one on PATH, or conda-forge's.
set -eu
. tools/release/lib.sh

tested_version=0.14.1

if [ -n "${ZIG:-}" ]; then
    zig=$(command -v "$ZIG") || die "ZIG=$ZIG is not a program"
elif command -v zig > /dev/null; then
    zig=$(command -v zig)
elif command -v micromamba > /dev/null; then
    zig=$(conda_program zig $tested_version)
else
    die "no zig here. Put zig $tested_version or micromamba on PATH, or set ZIG=/path/to/zig"
fi

version=$("$zig" version)
[ "$version" = $tested_version ] ||
    say "This is zig $version. The bytes will differ from a release made with $tested_version."
echo "$(cd "$(dirname "$zig")" && pwd)/$(basename "$zig")"
