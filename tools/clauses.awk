# Turns the clauses of spec/ into initializers of Clause: see src/harness/conform/clauses.h.

function literal(text) {
    gsub(/\]\([^)]*\)/, "\002", text)
    while (match(text, /\[[^[]*\002/))
        text = substr(text, 1, RSTART - 1) substr(text, RSTART + 1, RLENGTH - 2) \
            substr(text, RSTART + RLENGTH)
    gsub(/\*\*/, "", text)
    gsub(/[\\"?]/, "\\\\&", text)
    return "\"" text "\""
}

FNR == 1 || /^## / {
    section = $0
}

section == "## Required clauses" && /^\| `/ {
    split($0, cells, "|")
    gsub(/[ `]/, "", cells[2])
    required[cells[2]] = 1
    count = split(cells[3], words, /[^A-Z0-9-]+/)
    for (i = 1; i <= count; i++)
        excepted[words[i]] = 1
}

match($0, /^ *- \*\*[A-Z]+-[0-9]+\*\* /) {
    clause = substr($0, 1, RLENGTH)
    texts[++total] = substr($0, RLENGTH + 1)
    gsub(/^ *- |[* ]/, "", clause)
    names[total] = clause
    pages[total] = FILENAME
    is_open = 1
    next
}

is_open && /^ +[^ ]/ {
    sub(/^ +/, " ")
    texts[total] = texts[total] $0
    next
}

{
    is_open = 0
}

END {
    for (i = 1; i <= total; i++) {
        family = substr(names[i], 1, index(names[i], "-") - 1)
        is_required = (family in required) && !(names[i] in excepted)
        if (is_required) # CASE-9
            sub(/ (In Orrery|Unlike in PostgreSQL),.*/, "", texts[i])
        printf "{\"%s\", \"%s\", %s, %s},\n", names[i], pages[i], literal(texts[i]),
            is_required ? "true" : "false"
    }
}
