#!/bin/bash
# Fails unless several builds of orrery pass a test command and print the same trace hashes.
set -euo pipefail

programs=()
while [[ $# != 0 && $1 != -- ]]; do
    programs+=("$1")
    shift
done
if [[ ${#programs[@]} -lt 2 || $# -lt 2 ]]; then
    echo "usage: $0 PROGRAM PROGRAM... -- ARGUMENT..." >&2
    exit 2
fi
shift

# Prints the line of each file and seed, up to its hash.
hashes_of() {
    local output
    if ! output=$("$@") || ! grep -oE '.*trace=[0-9a-f]{16}' <<<"$output"; then
        printf '%s\n%s\n' "$output" "Failed, or printed no trace hash: $*" >&2
        return 1
    fi
}

expected=$(hashes_of "${programs[0]}" "$@")
for program in "${programs[@]:1}"; do
    actual=$(hashes_of "$program" "$@")
    diff -U0 --label "${programs[0]}" --label "$program" <(echo "$expected") <(echo "$actual")
done
echo "$(wc -l <<<"$expected") trace hashes agree in ${programs[*]}"
