#!/bin/sh
# run-macho FILE [ARGUMENT..]
# Runs an arm64 macOS executable. make copies this beside the loader and a link to the arm64 root.
here=$(cd "${0%/*}" && pwd)
exec qemu-aarch64 -L "$here/root" "$here/loader" "$here/run-macho" "$@"
