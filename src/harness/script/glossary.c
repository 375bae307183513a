#include "harness/script/glossary.h"

#include <string.h>

#include "base/sort.h"
#include "harness/script/words.h"

static const Term terms[] = {
#include <glossary.inc>
};

static const struct {
    const char *noun;
    const char *listing;
} topics[] = {
    [TOPIC_EVENTS] = {"event", "events"},
    [TOPIC_KNOBS] = {"knob", "knobs"},
    [TOPIC_FAULT_DIRECTIVES] = {"fault", "faults"},
    [TOPIC_FAULT_POINTS] = {"fault point", "faults"},
    [TOPIC_RULES] = {"rule", "rules"},
    [TOPIC_BUGS] = {"bug", "bugs"},
    [TOPIC_PROBES] = {"probe", "probes"},
};

static int compare_names(const void *left, const void *right, void *context)
{
    (void)context;
    return strcmp((*(const Term *const *)left)->name, (*(const Term *const *)right)->name);
}

TermList glossary_list(Arena *arena, Topic topic)
{
    TermList list = {0};
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        if (terms[i].topic == topic)
            APPEND(arena, &list, &terms[i]);
    }
    SORT(arena, list, compare_names, NULL);
    return list;
}

Error *glossary_find(Arena *arena, Topic topic, Bytes name, const Term **term)
{
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        *term = &terms[i];
        if (terms[i].topic == topic && bytes_are_text(name, terms[i].name))
            return NULL;
    }

    TermList known = glossary_list(arena, topic);
    TextList names = {0};
    EACH(other, known)
        APPEND(arena, &names, (*other)->name);
    const char *hint = word_suggestion(arena, name, names);
    if (!*hint)
        hint = arena_format(arena, "; see \"orrery list %s\"", topics[topic].listing);
    return error_new(arena, SQLSTATE_UNDEFINED_OBJECT, "unknown %s \"%.*s\"%s", topics[topic].noun,
                     BYTES_ARGUMENTS(name), hint);
}
