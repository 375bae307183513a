#include "cli/filter_options.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/script/glossary.h"
#include "harness/script/words.h"

#define LATEST_SECOND 1e9

TextList split_at_commas(Arena *arena, TextList texts)
{
    TextList parts = {0};
    EACH(text, texts) {
        Bytes rest = bytes_of_text(*text);
        do
            APPEND(arena, &parts, bytes_to_text(arena, take_until(&rest, ',')));
        while (rest.size > 0);
    }
    return parts;
}

/* Each may have `prefix` before it, as a node has its n. */
static Error *read_numbers(Arena *arena, const char *option, TextList texts, char prefix,
                           NumberList *numbers)
{
    TextList parts = split_at_commas(arena, texts);
    EACH(part, parts) {
        uint64_t number = 0;
        if (!word_to_number(bytes_of_text(*part + (prefix && **part == prefix)), &number) ||
            number == 0)
            return WRONG_CALL(arena, "%s takes whole numbers from 1, not \"%s\"", option, *part);
        APPEND(arena, numbers, number);
    }
    return NULL;
}

static Error *check_kind(Arena *arena, const char *pattern)
{
    TermList events = glossary_list(arena, TOPIC_EVENTS);
    EACH(event, events) {
        if (fnmatch(pattern, (*event)->name, 0) == 0)
            return NULL;
    }
    const Term *term = NULL;
    return glossary_find(arena, TOPIC_EVENTS, bytes_of_text(pattern), &term);
}

static Error *read_time(Arena *arena, const char *option, const char *text, Nanoseconds *time)
{
    static const char *const unit_names[] = {"s", "ms", "us", "ns"};
    static const Nanoseconds units[] = {SECONDS, MILLISECONDS, MICROSECONDS, 1};
    if (!text)
        return NULL;
    char *end = NULL;
    double amount = strtod(text, &end);
    size_t unit = word_position(bytes_of_text(end), NAMES_OF(unit_names));
    if (end == text || end != text + strspn(text, DIGITS ".") || unit == COUNT_OF(units) ||
        amount * (double)units[unit] > LATEST_SECOND * SECONDS)
        return WRONG_CALL(arena, "%s takes a virtual time such as 1.25s or 300ms, not \"%s\"",
                          option, text);
    *time = llround(amount * (double)units[unit]);
    return NULL;
}

Error *filter_options_read(Arena *arena, const FilterOptions *options, EventFilter *filter)
{
    *filter = (EventFilter){.kinds = split_at_commas(arena, options->kinds)};
    EACH(kind, filter->kinds)
        TRY(check_kind(arena, *kind));
    TRY(read_numbers(arena, "--node", options->nodes, 'n', &filter->nodes));
    TRY(read_numbers(arena, "--flow", options->flows, 0, &filter->flows));
    TRY(read_numbers(arena, "--line", options->lines, 0, &filter->lines));
    TRY(read_time(arena, "--from", options->from, &filter->from));
    TRY(read_time(arena, "--to", options->to, &filter->to));
    if (options->to && filter->to <= filter->from)
        return WRONG_CALL(arena, "--to must be later than %s", options->from ? "--from" : "0s");
    return NULL;
}
