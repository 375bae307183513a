# Turns the help of the program and of each command into the page orrery(1).
# A line "== COMMAND" precedes each command's. The variable `version` is the program's.

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    return text ~ /^\./ ? "\\&" text : text
}

# The help aligns its tables with spaces, so they keep their lines.
function keep_lines(is_wanted) {
    if (is_wanted != is_keeping)
        print is_wanted ? ".nf" : ".fi"
    is_keeping = is_wanted
}

NR == 1 {
    print ".TH ORRERY 1 \"\" \"" version "\" \"User Commands\""
    print ".SH NAME\norrery \\- deterministic distributed SQL engine, fuzzer and conformance kit"
    print ".SH DESCRIPTION"
}
/^== / { keep_lines(0); print ".SH \"ORRERY " toupper($2) "\""; next }
/^$/ { keep_lines(0); print ".PP"; next }
/^[A-Z][A-Za-z ]*:$/ { keep_lines(0); print "\\fB" $0 "\\fR"; next }
{ keep_lines($0 ~ /^(  |Usage:)/); print escape($0) }

END {
    keep_lines(0)
    print ".SH ENVIRONMENT"
    print ".TP\n.B ORRERY_PASSWORD\nThe superuser's password, for a new store and for the demo."
    print ".TP\n.B NO_COLOR\nIf set and not empty, nothing is coloured."
    print ".TP\n.BR PGHOST \", \" PGUSER \", \" PGPASSWORD \" and the like\""
    print "Supply what a URL leaves out, as for\n.BR psql (1)."
    print ".SH FILES\nThese are under the prefix that holds\n.IR bin/orrery ."
    print ".TP\n.I share/doc/orrery\nThe whole manual, which starts at README.md."
    print ".TP\n.I share/orrery\nThe examples, the conformance suite, the vectors and the .proto files."
}
