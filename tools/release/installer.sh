#!/bin/sh
# installer.sh DIST VERSION URL SERVER
# Writes DIST/install.sh for the agents in DIST/dl.
set -eu
. tools/release/lib.sh

dist=$1 version=$2 url=$3 server=$4

# fill NAME VALUE: a line of sed.
fill() {
    echo "s|^$1=.*|$1='$2'|"
}

edits() {
    fill url "$url"
    # Left alone, the server follows the address, also when `serve --public-url` replaces it.
    [ "$server" = "$url" ] || fill server "$server"
    fill version "$version"
    for agent in "$dist"/dl/anefleet-agent-*; do
        fill "sha256_$(echo "${agent##*/anefleet-agent-}" | tr - _)" "$(sha256 < "$agent")"
    done
}

sed "$(edits)" agent/install.sh > "$dist/install.sh"
