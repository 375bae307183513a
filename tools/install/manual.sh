#!/bin/bash
# Prints the page orrery(1), made from the help of the given program.
set -euo pipefail
program=$1

{
    "$program" --help
    for command in $("$program" --help | awk '/^Commands:/, /^$/ { if (/^  /) print $1 }' | uniq); do
        echo "== $command"
        "$program" "$command" --help
    done
} | awk -v version="$("$program" --version)" -f "$(dirname "$0")/manual.awk"
