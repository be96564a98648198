#!/bin/sh
# agent.sh TARGET FOLDER [SERVER [REPOSITORY [SITE]]]
# Builds FOLDER/bin/anefleet-agent for macos-arm64, linux-x86_64 or linux-arm64, with those
# addresses built in. FOLDER/settings says how; its first line names the compiler.
set -eu
. tools/release/lib.sh

target=$1 folder=$2 server=${3:-} repository=${4:-} site=${5:-}

oldest_macos=13.0
oldest_glibc=2.28

case $target in
macos-arm64) triple=aarch64-macos.$oldest_macos ldflags=-Wl,-dead_strip ;;
linux-x86_64) triple=x86_64-linux-gnu.$oldest_glibc ldflags="-pie -Wl,--gc-sections" ;;
linux-arm64) triple=aarch64-linux-gnu.$oldest_glibc ldflags="-pie -Wl,--gc-sections" ;;
*) die "unknown target $target; there are macos-arm64, linux-x86_64 and linux-arm64" ;;
esac

if [ "$(uname -s) $target" = "Darwin macos-arm64" ] && [ -z "${ZIG:-}" ]; then
    cc="cc -arch arm64 -mmacosx-version-min=$oldest_macos" ar=ar
    compiler=$(cc --version | head -n 1)
    ldflags="$ldflags -Wl,-S,-x"
    export ZERO_AR_DATE=1
else
    zig=$(tools/release/zig.sh)
    cc="$zig cc -target $triple" ar="$zig ar"
    compiler="zig $("$zig" version)"
    # Without -s, the linker records the objects' paths and times.
    ldflags="$ldflags -s"
fi

case ${zig:-}$cache$folder in
*[[:space:]]*) die "make cannot take a space in the path of zig, the cache or the build folder" ;;
esac

sources=$(tools/release/sources.sh)
dependencies=$(tools/release/dependencies.sh "$sources" "$compiler" "$cc" "$ar")

# zig turns assertions off and leaves the stack protector out, unless it is told otherwise. The agent
# catches no exception, and a crash report follows frame pointers, so it needs no unwind tables.
cflags="-Os -g0 -fPIE -UNDEBUG -fstack-protector-strong -ffunction-sections -fdata-sections"
cflags="$cflags -fno-omit-frame-pointer -fno-unwind-tables -fno-asynchronous-unwind-tables"
cppflags="-isystem $dependencies/include -isystem $folder/include"
addresses="-DANEFLEET_SERVER='\"$server\"' -DANEFLEET_REPOSITORY='\"$repository\"'"
addresses="$addresses -DANEFLEET_SITE='\"$site\"'"

# make does not notice changed flags.
settings=$(printf '%s\n' "$compiler" "$cc" "$cflags" "$cppflags" "$ldflags")
if [ "$(cat "$folder/settings" 2> /dev/null)" != "$settings" ]; then
    rm -rf "$folder"
    mkdir -p "$folder/include"
    # libcurl is opened at run time. Its headers serve every 64-bit target, and zig has none.
    curl_h=$(echo '#include <curl/curl.h>' | cc -M -x c - | grep -m 1 -o '[^ ]*/curl/curl\.h') ||
        die "libcurl's headers are missing; tools/setup.sh build installs them"
    ln -s "$(dirname "$curl_h")" "$folder/include/curl"
    echo "$settings" > "$folder/settings"
fi

# The linker signs a macOS program, so it is never touched again: that would break the signature.
# -W compiles the file with the addresses anew.
say "Building the agent for $target"
MAKEFLAGS='' make --silent -j "$(getconf _NPROCESSORS_ONLN)" "$folder/bin/anefleet-agent" \
    BUILD="$folder" SANITIZE= BREW_PREFIX= CC="$cc" AR="$ar" CFLAGS="$cflags" CPPFLAGS="$cppflags" \
    -W agent/net/built_in.c ADDRESSES="$addresses" \
    LDFLAGS="$ldflags" AGENT_LIBS="$dependencies/libdependencies.a -lm" > /dev/null
