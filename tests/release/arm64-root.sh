#!/bin/sh
# Prints a folder with Debian's arm64 libraries for the loader and the virtual Mac, fetched once.
set -eu
. tools/release/lib.sh

packages="libgnustep-base1.28 libcurl4 libcjson1 libsodium23"

fetch() {
    say "Fetching Debian's arm64 libraries"
    private_apt_update deb arm64
    # shellcheck disable=SC2086 # one word for each package
    private_apt install --yes --download-only --no-install-recommends $packages
    for package in apt/cache/archives/*.deb; do dpkg-deb --extract "$package" .; done
    # qemu looks here first for every absolute path, so nothing but libraries may stay.
    rm -rf apt bin etc sbin var usr/bin usr/sbin usr/share
}

cached "arm64-root-$(echo "$packages" | key)" fetch
