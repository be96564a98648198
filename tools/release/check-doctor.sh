#!/bin/sh
# check-doctor.sh AGENT REPORT
# For a hosted Mac, which has no Neural Engine: `doctor` may fail there, but it must finish, and
# have opened Apple's libraries and found the classes. Core ML must have compiled a package of every
# kind in both dialects, and computed the right output on the CPU. The report goes to the file REPORT.
set -eu
. tools/release/lib.sh

agent=$1 report=$2

status=0
"$agent" doctor --json > "$report" || status=$?
cat "$report"
[ $status -le 1 ] || die "doctor ended with status $status"

# require JQ_CONDITION
require() {
    [ "$(jq "$1" "$report")" = true ] || die "this does not hold in the report: $1"
}

require '.simulated == false'
for library in libSystem libobjc CoreFoundation Foundation IOKit IOSurface AppleNeuralEngine \
    CoreML CoreVideo; do
    require ".libraries.$library.loaded"
done
require '.sysctl["hw.model"] != null'
require '.classes._ANEClient != null'
require '[.packages[].dialect] == ["ios18", "ios16"]'
require 'all(.packages[]; (.kinds | length) == 5 and all(.kinds[]; .ok))'
