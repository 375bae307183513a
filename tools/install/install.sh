#!/bin/bash
# Puts a built Orrery under a prefix, or takes it away. See spec/installing.md.
set -euo pipefail
umask 022

if ! [[ $# == 3 && $1 == install || $# == 2 && $1 == uninstall ]]; then
    echo "usage: $0 install PREFIX PROGRAM | uninstall PREFIX" >&2
    exit 2
fi
prefix=$2
checkout=$(cd "$(dirname "$0")/../.." && pwd)
record=$prefix/share/orrery/installed-files

# Goes by the record, so that an upgrade leaves no stale case, and a user's own file stays.
uninstall() {
    [[ -f $record ]] || return 0
    while IFS= read -r file; do
        rm -f -- "$prefix/$file"
    done <"$record"
    rm "$record"
    for own in "$prefix"/share/{orrery,doc/orrery}; do
        [[ ! -d $own ]] || find "$own" -type d -empty -delete
    done
}

stage() {
    local program=$1 root=$2
    mkdir -p "$root"/{bin,share/{orrery,doc/orrery/tools/example_adapter,man/man1,bash-completion/completions}}
    cp "$program" "$root/bin/orrery"
    "$checkout/tools/install/manual.sh" "$program" >"$root/share/man/man1/orrery.1"
    cp "$checkout/tools/install/completion.sh" "$root/share/bash-completion/completions/orrery"
    cp -R "$checkout"/{README.md,spec} "$root/share/doc/orrery"
    cp "$checkout"/tools/example_adapter/*.py "$root/share/doc/orrery/tools/example_adapter"
    cp -R "$checkout"/{spec/proto,testdata/{examples,conformance,vectors}} "$root/share/orrery"
}

install_staged() {
    local root=$1
    mkdir -p "$(dirname "$record")"
    find "$root" -type f -printf '%P\n' | LC_ALL=C sort >"$record"
    while IFS= read -r file; do
        install -D -m "$([[ -x $root/$file ]] && echo 755 || echo 644)" -- "$root/$file" "$prefix/$file"
    done <"$record"
}

if [[ $1 == uninstall ]]; then
    [[ -f $record ]] || echo "Orrery is not installed under $prefix." >&2
    uninstall
else
    staged=$(mktemp -d)
    trap 'rm -rf "$staged"' EXIT
    stage "$3" "$staged"
    uninstall
    install_staged "$staged"
    echo "Installed $prefix/bin/orrery"
fi
