#!/bin/sh
# Builds a release into $DIST. `make release` runs it; docs/release.md explains the variables.
# shellcheck disable=SC2153 # make sets the upper-case names
set -eu
. tools/release/lib.sh

max_agent_bytes=1000000
signature_namespace=anefleet-release-v1

url=${URL%/} server=${SERVER%/} repository=${REPOSITORY%/}
repository=${repository%.git}
stage=$WORK/stage

# An address ends up in a C string, a shell string and JSON, so it must need no quoting in any.
check_address() {
    case $2/ in
    *[!]A-Za-z0-9._~:/%[-]*) die "$1=$2 may hold only a scheme, a host, a port and a plain path" ;;
    / | https://[!/]* | http://127.0.0.1[:/]* | http://localhost[:/]* | 'http://[::1]'[:/]*) ;;
    *) die "$1=$2 must start with https://, unless it is on loopback" ;;
    esac
}

add_agent() {
    agent=$stage/dl/anefleet-agent-$1
    tools/release/agent.sh "$1" "$WORK/$1" "$server" "$repository" "$url"
    cp "$WORK/$1/bin/anefleet-agent" "$agent"
    bytes=$(($(wc -c < "$agent")))
    [ $bytes -le $max_agent_bytes ] || die "the $1 agent has $bytes bytes, over $max_agent_bytes"
    [ "$1" != macos-arm64 ] || python3 tools/release/check_macho.py "$agent"
}

add_source_archive() {
    if [ ! -e .git ]; then
        say "This is not a git checkout, so the release has no source archive."
        return
    fi
    is_modified && say "The source archive lacks the changes that are not committed."
    git archive --prefix "anefleet-$VERSION/" -o "$stage/dl/anefleet-$VERSION.tar.gz" HEAD
}

is_modified() {
    [ -e .git ] && [ -n "$(git status --porcelain)" ]
}

licences() {
    echo "anefleet-agent holds code from these projects."
    for library in cjson libsodium libzstd protobuf-c; do
        printf '\n==== %s ====\n\n' $library
        cat "$sources/$library/LICENSE"
    done
    printf "\n==== zig's compiler runtime ====\n\n"
    sed 's/^Copyright .*/Copyright (c) Zig contributors/' LICENSE
    printf '\n==== anefleet itself ====\n\n'
    cat LICENSE
}

# json_string TEXT: null if it is empty.
json_string() {
    if [ -n "$1" ]; then echo "\"$1\""; else echo null; fi
}

# dependency_json NAME HEADER MACRO_PATTERN: the macros' values are the parts of its version.
dependency_json() {
    version=$(awk -v macros="^$3\$" '$1 == "#define" && $2 ~ macros { print $3 }' "$sources/$1/$2")
    debian=$(sed -n '1s/.*(\(.*\)).*/\1/p' "$sources/$1/debian/changelog" 2> /dev/null) || true
    printf '    {"name": "%s", "version": "%s", "debian_version": %s}' \
        "$1" "$(echo "$version" | tr -d '"' | paste -s -d . -)" "$(json_string "$debian")"
}

agent_json() {
    agent=$stage/dl/anefleet-agent-$1
    printf '    {"target": "%s", "bytes": %d, "sha256": "%s", "compiler": "%s"}' \
        "$1" $(($(wc -c < "$agent"))) "$(sha256 < "$agent")" "$(head -n 1 "$WORK/$1/settings")"
}

manifest() {
    cat << END
{
  "schema": "anefleet.release/1",
  "version": "$VERSION",
  "commit": $(json_string "$([ ! -e .git ] || git rev-parse HEAD)"),
  "modified": $(is_modified && echo true || echo false),
  "url": $(json_string "$url"),
  "server": $(json_string "$server"),
  "repository": $(json_string "$repository"),
  "agents": [
$(for target in $TARGETS; do agent_json "$target" && echo; done | sed '$!s/$/,/')
  ],
  "dependencies": [
$(dependency_json cjson cJSON.h 'CJSON_VERSION_(MAJOR|MINOR|PATCH)'),
$(dependency_json libsodium builds/msvc/version.h SODIUM_VERSION_STRING),
$(dependency_json libzstd lib/zstd.h 'ZSTD_VERSION_(MAJOR|MINOR|RELEASE)'),
$(dependency_json protobuf-c protobuf-c/protobuf-c.h PROTOBUF_C_VERSION)
  ]
}
END
}

# dl/ is whole by itself, as a GitHub release's files are all in one folder.
add_checksums() {
    cp "$stage/install.sh" "$stage/dl"
    sums=$(cd "$stage/dl" && for file in *; do
        echo "$(sha256 < "$file")  $file"
    done)
    echo "$sums" > "$stage/dl/SHA256SUMS"
    [ -z "$KEY" ] || ssh-keygen -q -Y sign -f "$KEY" -n $signature_namespace "$stage/dl/SHA256SUMS"
}

check_address URL "$url"
check_address SERVER "$server"
check_address REPOSITORY "$repository"
[ -n "$TARGETS" ] || die "TARGETS is empty"
[ -z "$KEY" ] || [ -r "$KEY" ] || die "cannot read KEY=$KEY"
sources=$(tools/release/sources.sh)

rm -rf "$stage"
mkdir -p "$stage/dl"
for target in $TARGETS; do add_agent "$target"; done
add_source_archive
licences > "$stage/dl/THIRD-PARTY-LICENSES.txt"
manifest > "$stage/dl/manifest.json"
tools/release/installer.sh "$stage" "$VERSION" "$url" "$server"
add_checksums

# Only a whole release replaces the last one.
mkdir -p "$DIST"
rm -rf "$DIST/dl"
mv "$stage/dl" "$stage/install.sh" "$DIST"

say "Released anefleet $VERSION in $DIST."
[ -n "$KEY" ] || say "It has no signature, since no KEY was given."
[ -n "$url" ] || say "It has no URL, so only \`serve --release DIR --public-url URL\` can serve it."
