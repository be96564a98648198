#!/bin/sh
# Downloads anefleet-agent, checks it and runs it. The agent asks before it sends anything.
#
#     curl -fsSL URL/install.sh | sh
#     curl -fsSL URL/install.sh | sh -s -- --no-upload      (arguments go to the agent)
#
# This script writes one file, ANEFLEET_HOME/bin/anefleet-agent, and links to it from ~/.local/bin
# or ~/bin if one is on PATH. `anefleet-agent uninstall` removes both. It needs no sudo and edits no
# shell profile. It is one { block }, so no part of it runs if its download is cut short.
{
set -eu

# `make release` fills these in: where the files are, where results go, and what to expect.
url=''
server=$url
version=''
sha256_macos_arm64=''
sha256_linux_x86_64=''
sha256_linux_arm64=''

fail() {
    printf 'anefleet: %s\n' "$1" >&2
    exit 1
}

# Sets target, expected and home.
choose_build() {
    case $(uname -s)/$(uname -m) in
    Darwin/*)
        # Under Rosetta, uname says x86_64. The kernel knows better.
        [ "$(PATH=$PATH:/usr/sbin sysctl -n hw.optional.arm64 2> /dev/null)" = 1 ] ||
            fail "this is an Intel Mac, which has no Neural Engine to measure."
        case $(sw_vers -productVersion) in
        11.* | 12.*) fail "the agent needs macOS 13 or later." ;;
        esac
        target=macos-arm64 expected=$sha256_macos_arm64
        ;;
    Linux/x86_64) target=linux-x86_64 expected=$sha256_linux_x86_64 ;;
    Linux/aarch64) target=linux-arm64 expected=$sha256_linux_arm64 ;;
    *) fail "there is no agent for $(uname -s) on $(uname -m)." ;;
    esac
    [ -n "$expected" ] || fail "this release has no agent for $target."

    case $target in
    macos-*) data=${HOME:+$HOME/Library/Application Support} ;;
    *) data=${XDG_DATA_HOME:-${HOME:+$HOME/.local/share}} ;;
    esac
    home=${ANEFLEET_HOME:-${data:+$data/anefleet}}
    [ -n "$home" ] || fail "HOME is not set, so set ANEFLEET_HOME to a folder for the agent."
}

# download NAME FILE. -q keeps a ~/.curlrc from adding to the file, and works only in first place.
download() {
    case $url/ in
    /) fail "this script was released without an address." ;;
    *@*) fail "refusing an address with a user name: $url" ;;
    https://*) curl -q --proto '=https' --tlsv1.2 -fsSL "$url/dl/$1" ;;
    http://127.0.0.1[:/]* | http://localhost[:/]* | 'http://[::1]'[:/]*)
        curl -q --noproxy '*' --proto-redir '=https' -fsSL "$url/dl/$1" ;;
    *) fail "refusing to download without HTTPS from $url" ;;
    esac > "$2" || fail "could not download $url/dl/$1"
}

# sha256 FILE
sha256() {
    shasum -a 256 < "$1" || sha256sum < "$1"
}

# The download lands beside its final name, not in a temporary folder that may forbid programs.
# It is then renamed, because macOS kills a program whose file was overwritten in place.
install_agent() {
    (umask 077 && mkdir -p "$home/bin") || fail "cannot make $home/bin; set ANEFLEET_HOME."
    case $home in /*) ;; *) home=$PWD/$home ;; esac
    agent=$home/bin/anefleet-agent
    partial=$(mktemp "$home/bin/download.XXXXXX") || fail "cannot write in $home/bin."
    trap 'rm -f "$partial"' EXIT
    trap 'exit 1' HUP INT TERM

    download "anefleet-agent-$target" "$partial"
    actual=$(sha256 "$partial" 2> /dev/null) || fail "cannot check the download: no shasum here."
    [ "${actual%% *}" = "$expected" ] || fail "the download's SHA-256 is wrong; it was not run."
    chmod 700 "$partial"
    [ -x "$partial" ] || fail "programs cannot run from $home/bin; set ANEFLEET_HOME."
    mv -f "$partial" "$agent"
}

# Sets kept to where the agent can be found. A file of that name which is not ours is left alone.
link_agent() {
    kept=$agent
    [ -n "${HOME:-}" ] || return 0
    for folder in "$HOME/.local/bin" "$HOME/bin"; do
        link=$folder/anefleet-agent
        case :${PATH}: in *:"$folder":* | *:"$folder/":*) ;; *) continue ;; esac
        if [ "$(readlink "$link")" = "$agent" ] ||
            { [ ! -e "$link" ] && mkdir -p "$folder" && ln -sf "$agent" "$link"; } 2> /dev/null; then
            kept=$link
            break
        fi
    done
    case $kept in "$HOME"/*) kept="~${kept#"$HOME"}" ;; esac
}

choose_build
install_agent
link_agent
printf 'anefleet %s is kept at %s\n' "$version" "$kept" >&2
[ -z "$server" ] || export ANEFLEET_SERVER="${ANEFLEET_SERVER:-$server}"

# Under `set -u`, some old shells take an empty "$@" for an unset variable.
if [ "$target" != macos-arm64 ] && [ $# = 0 ]; then
    echo "Measuring needs a Mac. Here, it can check a model, and show or upload a bundle." >&2
elif (: < /dev/tty) 2> /dev/null; then
    # Standard input is this script, so the agent gets the terminal for its question.
    exec "$agent" ${1+"$@"} < /dev/tty
else
    exec "$agent" ${1+"$@"} < /dev/null
fi
}
