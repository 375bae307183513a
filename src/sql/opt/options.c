#include "sql/opt/options.h"

#include <string.h>

#include "sql/opt/rule.h"

/* The count of the rules if none has the name. */
static size_t position_of(RuleInfoList rules, const char *name)
{
    size_t i = 0;
    while (i < rules.count && strcmp(rules.items[i].name, name) != 0)
        i++;
    return i;
}

void rule_set_add(Arena *arena, RuleSet *set, const char *name)
{
    RuleInfoList rules = rule_list(arena);
    size_t position = position_of(rules, name);
    ASSERT(position < rules.count);
    set->has[position] = true;
}

/* OPT-80 */
Error *rule_set_of_names(Arena *arena, TextList names, RuleSet *set)
{
    RuleInfoList rules = rule_list(arena);
    RuleSet named = {0};
    EACH(name, names) {
        size_t i = position_of(rules, *name);
        if (i == rules.count)
            return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "there is no rule \"%s\" (`orrery list rules` names them)", *name);
        if (rules.items[i].switched == SWITCHED_BY_NOBODY)
            return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "rule \"%s\" cannot be turned off", *name);
        named.has[i] = true;
    }
    *set = named;
    return NULL;
}
