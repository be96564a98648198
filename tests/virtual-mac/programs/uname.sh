#!/bin/sh
# macOS's uname. It prints its fields in a fixed order, whatever the order of the options.
wanted=
while getopts asrmp option; do
    case $option in
    a) wanted=srm ;;
    \?) exit 1 ;;
    *) wanted=$wanted$option ;;
    esac
done

machine=$("${0%/*}/sysctl" -n hw.machine)
set --
case ${wanted:-s} in *s*) set -- Darwin ;; esac
case $wanted in *r*) set -- "$@" "$("${0%/*}/sysctl" -n kern.osrelease)" ;; esac
case $wanted in *m*) set -- "$@" "$machine" ;; esac
case $wanted/$machine in
*p*/arm64) set -- "$@" arm ;;
*p*/x86_64) set -- "$@" i386 ;;
esac
echo "$*"
