#include "cli/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>

#include "harness/script/arguments.h"
#include "harness/script/words.h"
#include "harness/script/workers.h"

/* What getopt returns. */
enum {
    CODE_OF_OPERAND = 1,
    CODE_OF_MISSING_VALUE = ':',
    FIRST_CODE_WITHOUT_LETTER = 256,
};

typedef struct OptionTable {
    const Option *items;
    size_t count;
} OptionTable;

static int code_of(OptionTable table, const Option *option)
{
    return option->letter ? option->letter
                          : FIRST_CODE_WITHOUT_LETTER + (int)(option - table.items);
}

static Error *read_number(Arena *arena, const Option *option, const char *value)
{
    if (word_to_number(bytes_of_text(value), option->number) && *option->number >= option->least &&
        *option->number <= option->most)
        return NULL;
    return WRONG_CALL(arena, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                      option->name, option->least, option->most, value);
}

static Error *read_choice(Arena *arena, const Option *option, const char *value)
{
    *option->number = word_position(bytes_of_text(value), option->choices);
    if (*option->number < option->choices.count)
        return NULL;
    return WRONG_CALL(arena, "%s takes %s, not \"%s\"%s", option->name,
                      names_as_choice(arena, option->choices), value,
                      word_suggestion(arena, bytes_of_text(value), option->choices));
}

static Error *apply_option(Arena *arena, const Option *option, const char *value)
{
    if (option->is_given)
        *option->is_given = true;
    if (option->text)
        *option->text = value;
    if (option->texts)
        APPEND(arena, option->texts, value);
    if (!option->number)
        return NULL;
    return option->choices.count > 0 ? read_choice(arena, option, value)
                                     : read_number(arena, option, value);
}

/* `argument` is the one that getopt was looking at, and optarg its value. */
static Error *apply_code(Arena *arena, OptionTable table, int code, const char *argument)
{
    if (code == CODE_OF_MISSING_VALUE)
        return WRONG_CALL(arena, "%s needs a value", argument);
    TextList names = {0};
    EACH(option, table) {
        if (code == code_of(table, option))
            return apply_option(arena, option, optarg);
        APPEND(arena, &names, option->name);
    }

    Bytes name = {(const uint8_t *)argument, strcspn(argument, "=")};
    if (word_position(name, names) < names.count)
        return WRONG_CALL(arena, "%.*s takes no value", BYTES_ARGUMENTS(name));
    return WRONG_CALL(arena, "unknown option \"%.*s\"%s", BYTES_ARGUMENTS(name),
                      word_suggestion(arena, name, names));
}

Error *options_parse(Arena *arena, const Invocation *invocation, const Option *options,
                     size_t option_count, TextList *operands)
{
    OptionTable table = {options, option_count};
    struct option *long_options = NEW_ARRAY(arena, struct option, option_count + 1);
    const char *letters = "-:";
    EACH(option, table) {
        bool takes_value = option->text || option->texts || option->number;
        long_options[option - options] = (struct option){
            option->name + strlen("--"), takes_value ? required_argument : no_argument, NULL,
            code_of(table, option)};
        if (option->letter)
            letters =
                arena_format(arena, "%s%c%s", letters, option->letter, takes_value ? ":" : "");
    }

    char **arguments = invocation->arguments;
    for (;;) {
        const char *argument = arguments[optind];
        int code = getopt_long(invocation->argument_count, arguments, letters, long_options, NULL);
        if (code < 0)
            break;
        if (code == CODE_OF_OPERAND)
            APPEND(arena, operands, optarg);
        else
            TRY(apply_code(arena, table, code, argument));
    }
    for (int i = optind; i < invocation->argument_count; i++)
        APPEND(arena, operands, arguments[i]);
    return NULL;
}

Error *option_read_duration(Arena *arena, const char *option, const char *text,
                            Nanoseconds *duration)
{
    Error *error = word_read_duration(&(Arguments){.arena = arena}, bytes_of_text(text), duration);
    return error ? WRONG_CALL(arena, "%s: %s", option, error->message) : NULL;
}

Error *option_read_timeout(Arena *arena, const char *text, Nanoseconds *timeout)
{
    bool is_bare = text[0] && !text[strspn(text, DIGITS)];
    return option_read_duration(arena, "--timeout",
                                is_bare ? arena_format(arena, "%ss", text) : text, timeout);
}

unsigned seconds_rounded_up(Nanoseconds duration)
{
    return (unsigned)((duration + SECONDS - 1) / SECONDS);
}

uint64_t usable_cores(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return (uint64_t)MIN(CPU_COUNT(&cores), MOST_WORKERS);
}
