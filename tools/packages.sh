#!/bin/bash
# Checks for, or installs, the Debian packages that packages.txt lists for a goal.
set -euo pipefail

if [[ $# != 2 || ! $1 =~ ^(check|install)$ || ! $2 =~ ^(build|deb|test|lint)$ ]]; then
    echo "usage: $0 check|install build|deb|test|lint" >&2
    exit 2
fi
action=$1
goal=$2

# Another system names its packages otherwise, and the compiler will say what it lacks.
command -v dpkg-query >/dev/null || exit 0

# Each package's name, with the version that it must have, if any.
declare -A required installed
names=()
reached_goal=false
while read -r first_goal name version; do
    [[ $first_goal == "$goal" ]] && reached_goal=true
    [[ $first_goal != "$goal" ]] && $reached_goal && break
    names+=("$name")
    required[$name]=$version
done < <(grep '^[a-z]' "$(dirname "$0")/packages.txt")

# Debian's npm cannot be installed beside a Node.js from elsewhere that provides its own.
is_provided() {
    dpkg-query --show --showformat="\${db:Status-Status}, \${Provides},\n" |
        grep '^installed,' | grep -F -e ", $1," -e ", $1 (" >/dev/null
}

# Sets `installed` and `missing`.
survey() {
    local status name version
    while read -r status name version; do
        [[ $status != installed ]] || installed[$name]=$version
    done < <(dpkg-query --show --showformat="\${db:Status-Status} \${Package} \${Version}\n" \
        "${names[@]}" 2>/dev/null)
    missing=()
    for name in "${names[@]}"; do
        [[ -n ${installed[$name]:-} ]] || is_provided "$name" || missing+=("$name")
    done
}

# Until this script ends. The tests start servers of their own, and need none to be left running.
forbid_main_cluster() {
    setting=${PGSYSCONFDIR:-/etc/postgresql-common}/createcluster.d/orrery.conf
    trap '"${as_root[@]}" rm -f "$setting"' EXIT
    "${as_root[@]}" mkdir -p "$(dirname "$setting")"
    echo "create_main_cluster = false" | "${as_root[@]}" tee "$setting" >/dev/null
}

install_missing() {
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    echo "Installing missing Debian packages: ${missing[*]}"
    if [[ $(id -u) != 0 ]]; then
        echo "That needs root, so it goes through sudo."
        as_root=(sudo "${as_root[@]}")
    fi
    "${as_root[@]}" apt-get update --quiet
    [[ " ${missing[*]} " != *" postgresql-15 "* ]] || forbid_main_cluster
    "${as_root[@]}" apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
}

survey
if [[ ${#missing[@]} != 0 && $action == install ]]; then
    install_missing
    survey
fi
if [[ ${#missing[@]} != 0 ]]; then
    echo "Missing Debian packages: ${missing[*]}" >&2
    echo "Install them with: tools/packages.sh install $goal" >&2
    exit 1
fi

for name in "${names[@]}"; do
    if [[ -n ${required[$name]} && ${installed[$name]} != "${required[$name]}"[-+]* ]]; then
        echo "Orrery needs $name ${required[$name]}, but ${installed[$name]} is installed." >&2
        exit 1
    fi
done
