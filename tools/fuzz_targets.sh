#!/bin/bash
# Runs libFuzzer targets side by side, and prints a line for each. See spec/fuzz-targets.md.
set -euo pipefail

if [[ $# -lt 2 || ! $2 =~ ^[0-9]+$ ]]; then
    echo "usage: $0 PROGRAM SECONDS [TARGET...]    (0 seconds is the brief, repeatable run)" >&2
    exit 2
fi
program=$1
seconds=$2
shift 2

fuzz() {
    local name=$1 most_bytes=$2 brief_runs=$3
    local home=${program%/*}/targets/$name
    local corpus=$home/corpus limits=("-max_total_time=$seconds")
    if [[ $seconds == 0 ]]; then
        corpus=$home/brief
        limits=(-seed=1 -reload=0 -use_cmp=0) # what is compared can be an address
    fi
    rm -rf "$home/seeds" "$home/brief"
    mkdir -p "$home/seeds" "$corpus"
    "$program" --target="$name" --sow="$home/seeds"

    # A list, since the order of a directory differs from one machine to the next.
    local seeds=("$home"/seeds/*)
    (IFS=, && printf %s "${seeds[*]}") >"$home/seeds.txt"
    [[ $seconds != 0 ]] || limits+=("-runs=$((${#seeds[@]} + brief_runs))")
    if "$program" --target="$name" "${limits[@]}" -max_len="$most_bytes" -timeout=30 \
        -rss_limit_mb=2048 -detect_leaks=0 -artifact_prefix="$home/" \
        -seed_inputs="@$home/seeds.txt" "$corpus" >"$home/log" 2>&1; then
        awk -v name="$name" '$2 == "DONE" { printf "ok   %-10s %s inputs, %s edges\n", name, substr($1, 2), $4 }' "$home/log"
    else
        printf 'FAIL %s\n%s\n' "$name" "$(grep -v '^#[0-9]' "$home/log" | tail -n 80)"
        return 1
    fi
}

list=$("$program" --list)
for name in "$@"; do
    grep -q "^$name " <<<"$list" || { echo "$0: there is no target $name" >&2 && exit 2; }
done
[[ $# == 0 ]] || list=$(IFS='|' && grep -E "^($*) " <<<"$list")
export -f fuzz
export program seconds
xargs -P "${JOBS:-$(nproc)}" -L 1 bash -euo pipefail -c 'fuzz "$@"' fuzz <<<"$list"
