#!/bin/sh
# Usage: check-folders.sh FOLDER..
# Prints the source folders in an order in which each includes only from earlier ones. If there is
# no such order, it names the folders of a cycle and fails.
set -eu

# A line for each include: the folder that is used, then the one that uses it.
uses() {
    grep -rH --include='*.[ch]' '^#include ".*/' "$@" |
        sed 's|^\([^:]*\)/[^/:]*:#include "\(.*\)/.*|\2 \1|' | grep -v '^gen ' | sort -u
}

# A Mac's tsort reports a cycle, but exits with 0.
if [ -n "$(uses "$@" | tsort 2>&1 > /dev/null)" ]; then
    echo "These folders include from each other:" >&2
    uses "$@" | tsort > /dev/null
    exit 1
fi
uses "$@" | tsort
