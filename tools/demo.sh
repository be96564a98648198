#!/bin/sh
# demo.sh BIN FOLDER
# The whole loop on loopback: the real agent on virtual Macs, the real aggregator, a beta, its
# release, a late adopter, and the site. Every figure that it prints is simulated.
set -eu

bin=$1
folder=$2
before=27.2.1/26B131
beta=27.3/26C5047e
after=27.3/26C71
seed=0

say() {
    printf '\n### %s\n\n' "$*"
}

aggregator() {
    "$bin/anefleet-aggregator" "$@" --db "$folder/fleet.db" --allow-simulated
}

start_server() {
    "$bin/anefleet-aggregator" serve --db "$folder/fleet.db" --allow-simulated \
        --listen 127.0.0.1:0 > "$folder/address" 2> "$folder/server.log" &
    server=$!
    trap 'kill "$server" 2> /dev/null; wait' EXIT
    trap 'exit 1' HUP INT TERM
    until url=$(sed -n 's/^listening on //p' "$folder/address" 2> /dev/null) && [ -n "$url" ]; do
        kill -0 "$server" 2> /dev/null || { cat "$folder/server.log" >&2; exit 1; }
        sleep 0.1
    done
}

# volunteer PROFILE NUMBER OS "AGENT'S WORDS" [OPTION OF THE VIRTUAL MAC]..
volunteer() {
    profile=$1 name=$1-$2 os=$3 words=$4
    shift 4
    seed=$((seed + 1))
    echo "virtual $name, macOS ${os%/*}: anefleet-agent $words --upload"
    # shellcheck disable=SC2086 # several words
    ANEFLEET_HOME=$folder/macs/$name no_proxy=127.0.0.1 "$bin/virtual-mac" "$profile" --os "$os" \
        --seed "$seed" --date 2026-12-01T10:00:00Z "$@" \
        -- "$bin/anefleet-agent" $words --upload --server "$url" > "$folder/agent.log" 2>&1 ||
        { cat "$folder/agent.log" >&2; exit 1; }
}

rm -rf "$folder"
mkdir -p "$folder"
folder=$(cd "$folder" && pwd)
start_server

say "Six virtual Macs measure and upload to $url"
for chip in m1 m1-max m3-ultra m4-pro m5 m5-max; do
    volunteer "$chip" 1 "$before" run
done

say "One of them maps the notch and tries the workarounds"
volunteer m4-pro 1 "$before" "run --preset sweep"
volunteer m4-pro 1 "$before" "run --preset fixes"

say "More Macs join, so that three of each chip will be on both sides of an invented update"
for number in 2 3 4; do
    volunteer m4-pro "$number" "$before" run
    volunteer m5 "$number" "$before" run --set timing.notch_depth=2.05
done
for number in 2 3; do
    volunteer m1-max "$number" "$before" run
done

say "The beta: three M4 Pros try it and are flat. The verdict stays, and names the beta"
for number in 1 2 3; do
    volunteer m4-pro "$number" "$beta" run --set timing.notch_depth=1
done
echo
aggregator table --brief --only "M4 Pro"

say "The release: M4 Pro is fixed, M1 Max only loses its fast control, and M5 barely moves"
for number in 1 2 3; do
    volunteer m4-pro "$number" "$after" run --set timing.notch_depth=1
    volunteer m1-max "$number" "$after" run --set timing.notch_depth=1 --set timing.gbps=14.1
    volunteer m5 $((number + 1)) "$after" run --set timing.notch_depth=1.97
done
echo
aggregator compare

say "A late adopter: one M4 Pro sends a last run from the old macOS, and then updates"
volunteer m4-pro 4 "$before" run
volunteer m4-pro 4 "$after" run --set timing.notch_depth=1
echo
aggregator explain "M4 Pro"

say "The site, simulated, is at $folder/site/index.html, and \`make serve\` serves it"
aggregator site --out "$folder/site"

say "The table to paste: GET /v1/brief"
curl -fsS --noproxy 127.0.0.1 "$url/v1/brief?format=text"
