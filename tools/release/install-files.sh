#!/bin/sh
# install-files.sh add|remove PREFIX PROGRAM..
# Installs or removes each program with its manual page and completions.
set -eu
umask 022

action=$1 prefix=$2
shift 2

# add MODE FILE COMMAND..: what COMMAND prints becomes FILE. A rename spares a running program.
add() {
    mode=$1 file=$prefix/$2
    shift 2
    mkdir -p "$(dirname "$file")"
    trap 'rm -f "$file.new"' EXIT
    "$@" > "$file.new"
    chmod "$mode" "$file.new"
    mv -f "$file.new" "$file"
    echo "installed $file"
}

remove() {
    rm -f "$prefix/$2"
}

for program in "$@"; do
    name=$(basename "$program")
    $action 755 "bin/$name" cat "$program"
    $action 644 "share/man/man1/$name.1" "$program" --man
    $action 644 "share/bash-completion/completions/$name" "$program" --completions bash
    $action 644 "share/zsh/site-functions/_$name" "$program" --completions zsh
    $action 644 "share/fish/vendor_completions.d/$name.fish" "$program" --completions fish
done
