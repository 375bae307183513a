# shellcheck shell=bash
# Bash completion for orrery. It asks the program, so it knows whatever `--help` and `list` know.

# Prints the words that may follow, one to a line, or nothing where a path or free text is due.
_orrery_words() {
    local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]}
    if [[ $COMP_CWORD == 1 || $command == help ]]; then
        "$program" --help | awk '/^Commands:/, /^$/ { if (/^  /) print $1 }'
        echo --help --version
    elif [[ $current == -* ]]; then
        "$program" "$command" --help | sed '/^Example/,$d' | grep -oE -- '--[a-z][a-z-]+'
    else
        case $previous in
        --bug) "$program" list bugs | cut -d ' ' -f 1 ;;
        --knob) "$program" list knobs | cut -d ' ' -f 1 | sed 's/$/=/' ;;
        --kind) "$program" list events | cut -d ' ' -f 1 ;;
        --faults) echo none light heavy ;;
        --schedule) echo uniform priority ;;
        list) "$program" list --help | awk '/^Topics:/, /^$/ { if (/^  /) print $1 }' ;;
        trace) "$program" --help | awk '$1 == "trace" { print $2 }' ;;
        esac
    fi
}

_orrery() {
    mapfile -t COMPREPLY < <(compgen -W "$(_orrery_words "$@" 2>/dev/null)" -- "$2" | sort -u)
    [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -F _orrery orrery
