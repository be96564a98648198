#!/bin/sh
# macOS's sw_vers.
version=$("${0%/*}/sysctl" -n kern.osproductversion)
build=$("${0%/*}/sysctl" -n kern.osversion)
case $1 in
'') printf 'ProductName:\t\tmacOS\nProductVersion:\t\t%s\nBuildVersion:\t\t%s\n' "$version" "$build" ;;
-productName | --productName) echo macOS ;;
-productVersion | --productVersion) echo "$version" ;;
-buildVersion | --buildVersion) echo "$build" ;;
*)
    echo "sw_vers: unrecognized option $1" >&2
    exit 1
    ;;
esac
