# Given the path of tzdata.zi, writes the compiled zones beside it as C: see time_zone_database.c.

function embed(name,    path, command, line) {
    path = FILENAME
    sub(/[^\/]*$/, name, path)
    command = "od -An -v -tu1 '" path "'"
    arrays[name] = "zone_" FNR
    print "static const uint8_t " arrays[name] "[] = {"
    while ((command | getline line) > 0) {
        gsub(/ +/, ",", line)
        print substr(line, 2) ","
    }
    print "};"
    if (close(command) != 0)
        exit 1
}

function list(name, zone) {
    rows = rows sprintf("{\"%s\", {%s, sizeof %s}},\n", name, arrays[zone], arrays[zone])
}

$1 == "Z" {
    embed($2)
    list($2, $2)
}

# The links come after all the zones.
$1 == "L" {
    list($3, $2)
}

END {
    print "static const NamedZone named_zones[] = {\n" rows "};"
}
