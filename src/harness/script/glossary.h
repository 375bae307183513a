/*
 * The names that a test file can refer to. The build takes them from the tables of spec/, which
 * `make lint` holds to the code.
 */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef enum Topic {
    TOPIC_EVENTS,
    TOPIC_KNOBS,
    TOPIC_FAULT_DIRECTIVES,
    TOPIC_FAULT_POINTS,
    TOPIC_RULES,
    TOPIC_BUGS,
    TOPIC_PROBES,
} Topic;

typedef struct Term {
    Topic topic;
    const char *name;   /* of a directive, its whole form */
    const char *fields; /* of an event, with commas between them */
    const char *meaning;
} Term;

typedef LIST(const Term *) TermList;

/* In bytewise order of their names. */
TermList glossary_list(Arena *arena, Topic topic);

/* An unknown name is an error that suggests the nearest. */
Error *glossary_find(Arena *arena, Topic topic, Bytes name, const Term **term);
