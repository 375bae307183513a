#include "cli/list_command.h"

#include <stdio.h>
#include <string.h>

#include "harness/script/glossary.h"
#include "harness/script/table.h"
#include "harness/script/words.h"
#include "runtime/knob.h"

const char list_command_help[] =
    "Usage: orrery list [events|knobs|faults|rules|bugs|probes]\n"
    "\n"
    "Names what a test file can refer to, one to a line. With no topic it lists them all.\n"
    "\n"
    "Topics:\n"
    "  events   what a trace holds, and what at= and until= can wait for\n"
    "  knobs    sizes that the seed varies, and that the knob directive sets\n"
    "  faults   the fault directives, and the points that the point directive turns on\n"
    "  rules    the optimizer's rules, which SET disabled_rules turns off\n"
    "  bugs     the planted bugs, which --bug turns on\n"
    "  probes   the rare paths that a campaign tries to reach\n"
    "\n"
    "Example:\n"
    "  orrery list events | grep flow\n";

static void print_table(Arena *arena, TextTable table)
{
    BytesList lines = text_table_align(arena, table, (TextTable){0});
    EACH(line, lines)
        (void)printf("%.*s\n", BYTES_ARGUMENTS(*line));
}

static void add_row(Arena *arena, TextTable *table, const char *name, const char *meaning)
{
    BytesList row = {0};
    APPEND(arena, &row, bytes_of_text(name));
    APPEND(arena, &row, bytes_of_text(meaning));
    APPEND(arena, table, row);
}

static const char *describe(Arena *arena, const Term *term)
{
    Knob knob = 0;
    if (term->topic == TOPIC_KNOBS && knob_find(term->name, &knob))
        return arena_format(arena, "%s (default %zu)", term->meaning,
                            knob_definition(knob)->default_value);
    if (*term->fields)
        return arena_format(arena, "%s (%s)", term->meaning, term->fields);
    return term->meaning;
}

static void print_terms(Arena *arena, Topic topic)
{
    TermList terms = glossary_list(arena, topic);
    TextTable table = {0};
    EACH(term, terms)
        add_row(arena, &table, (*term)->name, describe(arena, *term));
    print_table(arena, table);
}

static void list_events(Arena *arena)
{
    print_terms(arena, TOPIC_EVENTS);
}

static void list_knobs(Arena *arena)
{
    print_terms(arena, TOPIC_KNOBS);
}

static void list_faults(Arena *arena)
{
    print_terms(arena, TOPIC_FAULT_DIRECTIVES);
    (void)putchar('\n');
    print_terms(arena, TOPIC_FAULT_POINTS);
}

static void list_rules(Arena *arena)
{
    print_terms(arena, TOPIC_RULES);
}

static void list_bugs(Arena *arena)
{
    print_terms(arena, TOPIC_BUGS);
}

static void list_probes(Arena *arena)
{
    print_terms(arena, TOPIC_PROBES);
}

static const struct {
    const char *name;
    void (*print)(Arena *arena);
} listings[] = {
    {"events", list_events}, {"knobs", list_knobs}, {"faults", list_faults},
    {"rules", list_rules},   {"bugs", list_bugs},   {"probes", list_probes},
};

static void list_everything(Arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        (void)printf("%s== %s\n", i > 0 ? "\n" : "", listings[i].name);
        listings[i].print(arena);
    }
}

/* CLI-17 */
ExitStatus list_command_run(Arena *arena, const Invocation *invocation)
{
    if (invocation->argument_count == 1) {
        list_everything(arena);
        return STATUS_ALL_HELD;
    }
    const char *topic = invocation->arguments[1];
    if (strcmp(topic, "--help") == 0 || strcmp(topic, "-h") == 0) {
        (void)fputs(list_command_help, stdout);
        return STATUS_ALL_HELD;
    }

    TextList names = {0};
    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        if (invocation->argument_count == 2 && strcmp(topic, listings[i].name) == 0) {
            listings[i].print(arena);
            return STATUS_ALL_HELD;
        }
        APPEND(arena, &names, listings[i].name);
    }
    const char *hint =
        invocation->argument_count == 2 ? word_suggestion(arena, bytes_of_text(topic), names) : "";
    return command_refuse(error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                                    "list takes one of %s%s", names_as_choice(arena, names), hint));
}
