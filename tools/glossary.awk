# Turns the tables of spec/ that name things into initializers of Term: see glossary.h.

BEGIN {
    topics["## Events"] = "TOPIC_EVENTS"
    topics["## Knobs"] = "TOPIC_KNOBS"
    topics["## Fault directives"] = "TOPIC_FAULT_DIRECTIVES"
    topics["## Fault points"] = "TOPIC_FAULT_POINTS"
    topics["## Rules"] = "TOPIC_RULES"
    topics["## Planted bugs"] = "TOPIC_BUGS"
    topics["## Probes"] = "TOPIC_PROBES"
}

function literal(text) {
    gsub(/^ +| +$|`/, "", text)
    gsub(/\]\([^)]*\)/, "\002", text)
    while (match(text, /\[[^[]*\002/))
        text = substr(text, 1, RSTART - 1) substr(text, RSTART + 1, RLENGTH - 2) \
            substr(text, RSTART + RLENGTH)
    gsub(/\001/, "|", text)
    gsub(/[\\"?]/, "\\\\&", text)
    return "\"" text "\""
}

FNR == 1 || /^## / {
    topic = topics[$0]
}

topic && /^\| `/ {
    gsub(/\\\|/, "\001")
    split($0, cells, "|")
    has_fields = topic == "TOPIC_EVENTS"
    count = split(cells[2], names, "`")
    for (i = 2; i < count; i += 2)
        printf "{%s, %s, %s, %s},\n", topic, literal(names[i]),
            literal(has_fields ? cells[3] : ""), literal(cells[3 + has_fields])
}
