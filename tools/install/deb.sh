#!/bin/bash
# Packs a built Orrery as FOLDER/orrery_VERSION_ARCHITECTURE.deb. See spec/installing.md.
set -euo pipefail
umask 022

if [[ $# != 2 ]]; then
    echo "usage: $0 PROGRAM FOLDER" >&2
    exit 2
fi
program=$1
folder=$2

# What the program holds a copy of, since the Makefile links or compiles it in.
embedded=(libboost1.74-dev libdb5.3-dev libpg-query-dev libprotobuf-c-dev libxxhash-dev tzdata)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root
documents=$root/usr/share/doc/orrery

"$(dirname "$0")/install.sh" install "$root/usr" "$program" >/dev/null
rm "$root/usr/share/orrery/installed-files"
gzip -9n "$root/usr/share/man/man1/orrery.1"
# The names of functions stay, for the backtraces of `orrery replay --break-at`.
strip --strip-debug "$root/usr/bin/orrery"

{
    echo "The program contains copies of the following, each under its own terms."
    for package in "${embedded[@]}"; do
        printf '\n== %s\n\n' "$package"
        cat "/usr/share/doc/$package/copyright"
    done
} >"$documents/copyright"

# dpkg-shlibdeps wants to run in a source package.
mkdir "$work/debian" "$root/DEBIAN"
touch "$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps -O root/usr/bin/orrery)
built_using=$(dpkg-query --show --showformat="\${source:Package} (= \${source:Version}), " "${embedded[@]}")

cat >"$root/DEBIAN/control" <<END
Package: orrery
Version: $("$program" --version | cut -d ' ' -f 2)
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
Installed-Size: $(du -sk "$root/usr" | cut -f 1)
Depends: ${depends#shlibs:Depends=}
Suggests: bash-completion, gdb, postgresql-client
Built-Using: ${built_using%, }
Section: database
Priority: optional
Description: deterministic distributed SQL engine, fuzzer and conformance kit
 Orrery runs a whole SQL cluster in one thread from one seed, so that any
 execution repeats exactly, faults included. It runs golden tests and fuzzing
 campaigns, and checks other engines that speak PostgreSQL's protocol.
END
mkdir -p "$folder"
dpkg-deb --root-owner-group -Zgzip --build "$root" "$folder"
