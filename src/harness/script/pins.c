#include "harness/script/pins.h"

#include <string.h>

#include "harness/script/glossary.h"
#include "harness/script/words.h"
#include "host/sim/faults.h"

enum {
    QUICKEST_PACE = 2,
    SLOWEST_PACE = 1000,
};

Error *words_read_knob(Arena *arena, Bytes name, Bytes digits, Knob *knob, uint64_t *value)
{
    const Term *term = NULL;
    TRY(glossary_find(arena, TOPIC_KNOBS, name, &term));
    bool is_known = knob_find(term->name, knob);
    ASSERT(is_known);

    const KnobDefinition *definition = knob_definition(*knob);
    if (!word_to_number(digits, value) || *value < definition->least || *value > definition->most)
        return MALFORMED(arena, "%s takes a whole number from %zu to %zu", definition->name,
                         definition->least, definition->most);
    return NULL;
}

/* PIN-1 */
static Error *read_knobs(const Arguments *arguments, Pins *pins)
{
    BytesList settings = argument_values(arguments, "knobs");
    EACH(setting, settings) {
        Bytes digits = *setting;
        Bytes name = take_until(&digits, '=');
        Knob knob = 0;
        uint64_t value = 0;
        TRY(words_read_knob(arguments->arena, name, digits, &knob, &value));
        pins->knobs[knob] = value;
    }
    return NULL;
}

static Error *check_fault_name(Arena *arena, Bytes name)
{
    const Term *point = NULL;
    if (memchr(name.data, '/', name.size))
        return glossary_find(arena, TOPIC_FAULT_POINTS, name, &point);

    TextList kinds = {0};
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        if (kind != FAULT_SUSPEND && kind != FAULT_POINT)
            APPEND(arena, &kinds, fault_kind_name(kind));
    }
    if (word_position(name, kinds) < kinds.count)
        return NULL;
    return MALFORMED(arena,
                     "faults= takes none, light or heavy, or else kinds of fault and fault "
                     "points, not \"%.*s\"%s",
                     BYTES_ARGUMENTS(name), word_suggestion(arena, name, kinds));
}

/* CLIENT-13, PIN-4 */
static Error *read_faults(const Arguments *arguments, Script *script)
{
    Arena *arena = arguments->arena;
    BytesList names = argument_values(arguments, "faults");
    TextList levels = fault_level_names();
    size_t level = names.count == 1 ? word_position(names.items[0], levels) : levels.count;
    if (names.count == 0 || level < levels.count) {
        script->faults = names.count == 0 ? FAULTS_NONE : (FaultLevel)level;
        return argument_is_given(arguments, "pace")
                   ? MALFORMED(arena, "pace= needs a list in faults=")
                   : NULL;
    }
    FaultFocus *focus = &script->pins.focus;
    EACH(name, names) {
        TRY(check_fault_name(arena, *name));
        APPEND(arena, &focus->names, bytes_to_text(arena, *name));
    }
    script->faults = FAULTS_HEAVY;
    focus->pace = QUICKEST_PACE;
    return argument_number(arguments, "pace", QUICKEST_PACE, SLOWEST_PACE, &focus->pace);
}

Error *pins_read(const Arguments *arguments, Script *script)
{
    static const char *const modes[] = {
        [DISTRIBUTION_OFF] = "off",
        [DISTRIBUTION_AUTO] = "auto",
        [DISTRIBUTION_ON] = "on",
        [DISTRIBUTION_ALWAYS] = "always",
    };
    static const char *const ways[] = {"seeded", "even"};
    Pins *pins = &script->pins;
    size_t mode = 0;
    size_t way = 0;
    TRY(read_knobs(arguments, pins));
    TRY(argument_node(arguments, "gateway", &pins->gateway)); /* PIN-2 */
    TRY(argument_choice(arguments, "distsql", NAMES_OF(modes), &mode));
    TRY(argument_choice(arguments, "scatter", NAMES_OF(ways), &way)); /* PIN-3 */
    pins->has_distribution = argument_is_given(arguments, "distsql");
    pins->distribution = (DistributionMode)mode;
    pins->scatters_evenly = way;
    return read_faults(arguments, script);
}
