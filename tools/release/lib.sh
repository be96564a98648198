# shellcheck shell=sh
# What the release scripts share. They run from the top of the source tree.

export LC_ALL=C
cache=${XDG_CACHE_HOME:-$HOME/.cache}/anefleet

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "$(basename "$0"): $*"
    exit 1
}

# The SHA-256 of standard input.
sha256() {
    if command -v sha256sum > /dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# A short name for standard input.
key() {
    sha256 | cut -c 1-12
}

# cached NAME COMMAND..
# Prints the cache's folder NAME. If there is none, it first runs COMMAND in an empty folder, which
# gets that name only once it is whole. Call it in an assignment, where a failure stops the script.
cached() (
    set -e
    entry=$cache/$1
    shift
    if [ ! -d "$entry" ]; then
        mkdir -p "$cache"
        unfinished=$(mktemp -d "$entry.XXXXXX")
        trap 'rm -rf "$unfinished"' EXIT
        trap 'exit 1' HUP INT TERM
        (cd "$unfinished" && "$@") >&2
        [ -d "$entry" ] || mv "$unfinished" "$entry"
    fi
    printf '%s\n' "$entry"
)

# conda_program NAME VERSION
# Prints the path of that program from conda-forge, which micromamba installs on first use.
conda_program() {
    prefix=$cache/$1-$2
    if [ ! -e "$prefix/complete" ]; then
        say "Installing $1 $2 from conda-forge into $prefix"
        # A conda prefix records its own path, so it cannot be renamed into place.
        rm -rf "$prefix"
        log=$(micromamba create --yes --prefix "$prefix" --override-channels \
            --channel conda-forge "$1=$2" 2>&1) || die "micromamba failed: $log"
        : > "$prefix/complete"
    fi
    printf '%s\n' "$prefix/bin/$1"
}

# private_apt_update deb|deb-src ARCHITECTURE
# Fetches Debian 12's lists into ./apt, from the mirrors that this system is set up to use. The
# system's own lists and packages are left alone, so no root is needed.
private_apt_update() {
    mkdir -p apt/lists/partial apt/cache/archives/partial apt/parts
    : > apt/status
    apt_architecture=$2
    # shellcheck disable=SC2016 # these are apt's variables
    apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' | sort -u |
        awk -v type="$1" -v keys=/usr/share/keyrings/debian-archive-keyring.gpg \
            '$1 ~ /^bookworm(-updates|-security)?$/ && $2 ~ /debian(-security)?\/$/ {
                print type, "[signed-by=" keys "]", $2, $1, "main" }' > apt/sources.list
    [ -s apt/sources.list ] || die "apt knows no mirror of Debian 12; see docs/release.md"
    private_apt update
}

private_apt() {
    apt-get -qq -o APT::Architecture="$apt_architecture" -o APT::Architectures="$apt_architecture" \
        -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts="$PWD/apt/parts" \
        -o Dir::State::Lists="$PWD/apt/lists" -o Dir::State::status="$PWD/apt/status" \
        -o Dir::Cache="$PWD/apt/cache" -o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=3 "$@"
}
