#!/bin/sh
# Prints a folder that holds the dependencies' sources as cjson/, libsodium/, libzstd/ and
# protobuf-c/: $DEPS if it is set, else Debian's, fetched once and checked against dependencies.tsv.
set -eu
. tools/release/lib.sh

pins=$(grep -v '^#' tools/release/dependencies.tsv)

fetch() {
    command -v apt-get > /dev/null || die "no apt-get here. Give the sources with DEPS=FOLDER"
    say "Fetching the dependencies' sources from Debian"
    private_apt_update deb-src all
    for pin in $(echo "$pins" | awk '{ print $1 "=" $2 }' | uniq); do
        private_apt source --download-only "$pin" ||
            die "cannot fetch $pin. If Debian has replaced it, update dependencies.tsv"
    done
}

unpack() {
    echo "$pins" | while read -r package _ file expected; do
        actual=$(sha256 < "$file")
        [ "$actual" = "$expected" ] || die "$file has the SHA-256 $actual, not $expected"
        mkdir -p "$package"
        case $file in
        *.orig.*) tar -xf "$file" -C "$package" --no-same-owner --strip-components 1 ;;
        *) tar -xf "$file" -C "$package" --no-same-owner ;;
        esac
    done
}

apply_patches() {
    for series in */debian/patches/series; do
        awk '/^[^#]/ { print $1 }' "$series" | while read -r name; do
            patch --silent --batch -p 1 -d "${series%%/*}" -i "debian/patches/$name"
        done
    done
}

prepare() {
    fetch
    unpack
    apply_patches
    rm -rf apt ./*.dsc ./*.tar.*
}

if [ -z "${DEPS:-}" ]; then
    cached "sources-$(echo "$pins" | key)" prepare
else
    for file in cjson/cJSON.c libsodium/src/libsodium/sodium/core.c libzstd/lib/zstd.h \
        protobuf-c/protobuf-c/protobuf-c.c; do
        [ -f "$DEPS/$file" ] || die "DEPS=$DEPS lacks $file"
    done
    (cd "$DEPS" && pwd)
fi
