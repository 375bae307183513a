#include "cli/list_command.h"

#include <stdio.h>

#include "cli/options.h"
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

typedef struct Listing {
    const char *name;
    Topic topic;
} Listing;

static const Listing listings[] = {
    {"events", TOPIC_EVENTS}, {"knobs", TOPIC_KNOBS}, {"faults", TOPIC_FAULT_DIRECTIVES},
    {"rules", TOPIC_RULES},   {"bugs", TOPIC_BUGS},   {"probes", TOPIC_PROBES},
};

static void print_listing(Arena *arena, const Listing *listing)
{
    print_terms(arena, listing->topic);
    if (listing->topic == TOPIC_FAULT_DIRECTIVES) {
        (void)putchar('\n');
        print_terms(arena, TOPIC_FAULT_POINTS);
    }
}

static Error *print_chosen(Arena *arena, TextList chosen)
{
    TextList names = {0};
    for (size_t i = 0; i < COUNT_OF(listings); i++)
        APPEND(arena, &names, listings[i].name);
    Bytes name = bytes_of_text(chosen.items[0]);
    size_t position = word_position(name, names);
    if (chosen.count > 1 || position == names.count)
        return WRONG_CALL(arena, "list takes one of %s%s", names_as_choice(arena, names),
                          chosen.count > 1 ? "" : word_suggestion(arena, name, names));
    print_listing(arena, &listings[position]);
    return NULL;
}

static void print_everything(Arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        (void)printf("%s== %s\n", i > 0 ? "\n" : "", listings[i].name);
        print_listing(arena, &listings[i]);
    }
}

/* CLI-17 */
ExitStatus list_command_run(Arena *arena, const Invocation *invocation)
{
    bool wants_help = false;
    TextList chosen = {0};
    const Option help = {"--help", 'h', .is_given = &wants_help};
    const Error *error = options_parse(arena, invocation, &help, 1, &chosen);
    if (error)
        return command_refuse_call("list", error);
    if (wants_help)
        (void)fputs(list_command_help, stdout);
    else if (chosen.count == 0)
        print_everything(arena);
    else
        error = print_chosen(arena, chosen);
    return error ? command_refuse_call("list", error) : STATUS_ALL_HELD;
}
