#!/bin/sh
# setup.sh GROUP..
# Installs the missing packages of those groups in tools/packages.tsv, after saying which.
set -eu
cd "$(dirname "$0")/.."

# packages COLUMN GROUP..
packages() {
    column=$1
    shift
    awk -F'\t' -v column="$column" -v groups=" $* " \
        'index(groups, " " $1 " ") && $column != "-" { print $column }' tools/packages.tsv | sort -u
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

debian() {
    missing=
    for package in $(packages 2 "$@"); do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing with apt-get:$missing" >&2
    as_root apt-get update -qq || echo "Some package lists are out of date; going on." >&2
    # shellcheck disable=SC2086 # one word for each package
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=300 $missing > /dev/null
}

homebrew() {
    for formula in $(packages 3 "$@" | grep -v '^pip:'); do
        brew list "$formula" > /dev/null 2>&1 && continue
        echo "Installing with Homebrew: $formula" >&2
        brew install "$formula"
    done
    for module in $(packages 3 "$@" | sed -n 's/^pip://p'); do
        build/venv/bin/pip show -q "$module" 2> /dev/null && continue
        echo "Installing into build/venv: $module" >&2
        [ -d build/venv ] || python3 -m venv build/venv
        build/venv/bin/pip install -q "$module"
    done
}

if [ "$(uname -s)" = Darwin ] && command -v brew > /dev/null; then
    homebrew "$@"
elif command -v dpkg-query > /dev/null; then
    debian "$@"
else
    echo "Neither apt nor Homebrew is here. Install the equivalents of these yourself:" >&2
    packages 2 "$@" | tr '\n' ' ' >&2
    echo >&2
fi
