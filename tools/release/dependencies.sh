#!/bin/sh
# dependencies.sh SOURCES COMPILER_VERSION CC AR
# Prints a folder with include/ and libdependencies.a: cJSON, libsodium, protobuf-c and zstd as CC
# builds them. None of them needs its configure step.
set -eu
. tools/release/lib.sh

sources=$1 compiler=$2 cc=$3 ar=$4
folders="libzstd/lib/common libzstd/lib/compress libzstd/lib/decompress libsodium/src/libsodium"

# The agent packs and signs a few kilobytes, so size counts for more than speed.
flags="-Os -g0 -w -fPIE -fstack-protector-strong -fno-strict-aliasing -fwrapv -fvisibility=hidden
       -fno-omit-frame-pointer -fno-unwind-tables -fno-asynchronous-unwind-tables
       -ffunction-sections -fdata-sections -Iinclude -Iinclude/sodium
       -DCONFIGURED -DSODIUM_STATIC -DNATIVE_LITTLE_ENDIAN -DHAVE_TI_MODE -DHAVE_INLINE_ASM
       -DHAVE_WEAK_SYMBOLS -DHAVE_POSIX_MEMALIGN
       -DZSTD_NO_INLINE -DZSTD_DISABLE_ASM -DZSTD_LEGACY_SUPPORT=0 -DZSTD_TRACE=0 -DDYNAMIC_BMI2=0"

# source_files PATTERN
source_files() {
    # shellcheck disable=SC2086 # one word for each folder
    (cd "$sources" && find cjson/cJSON.? protobuf-c/protobuf-c/protobuf-c.? \
        libzstd/lib/*.h $folders -name "$1" | sort)
}

copy_headers() {
    mkdir -p include/cjson include/protobuf-c
    cp "$sources"/protobuf-c/protobuf-c/protobuf-c.h include/protobuf-c
    cp "$sources"/cjson/cJSON.h include/cjson
    cp "$sources"/libzstd/lib/*.h include
    cp -R "$sources"/libsodium/src/libsodium/include/sodium* include
    cp "$sources"/libsodium/builds/msvc/version.h include/sodium
}

build() {
    say "Building the dependencies with $cc"
    copy_headers
    # The compiler sees relative paths alone, so that none of this machine's can reach the program.
    ln -s "$sources" sources
    # shellcheck disable=SC2016,SC2086 # the inner shell expands $0; one word for each flag
    source_files '*.c' | xargs -P "$(getconf _NPROCESSORS_ONLN)" -I {} \
        sh -c '"$@" -c "sources/$0" -o "$(echo "$0" | tr / -).o"' {} $cc $flags
    $ar rcs libdependencies.a ./*.o
    rm sources ./*.o
}

identity() {
    echo "$compiler $cc"
    cat "$0"
    source_files '*.[ch]' | (cd "$sources" && xargs cat)
}

cached "dependencies-$(identity | key)" build
