#!/bin/sh
# macOS's sysctl, as far as reading values by name.
bare=false ignore=false status=0
while getopts ni option; do
    case $option in
    n) bare=true ;;
    i) ignore=true ;;
    *) exit 1 ;;
    esac
done
shift $((OPTIND - 1))

# Prints the first line for the name $1.
show() {
    while IFS= read -r line; do
        [ "${line%%: *}" = "$1" ] || continue
        if $bare; then line=${line#*: }; fi
        printf '%s\n' "$line"
        return 0
    done <"$ANEFLEET_SYSROOT/var/virtual-mac/sysctl"
    return 1
}

for name; do
    if ! show "$name" && ! $ignore; then
        echo "sysctl: unknown oid '$name'" >&2
        status=1
    fi
done
exit $status
