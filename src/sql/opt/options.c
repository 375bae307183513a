#include "sql/opt/options.h"

#include <string.h>

#include "sql/opt/rule.h"

/* OPT-80 */
Error *rule_set_of_names(Arena *arena, TextList names, RuleSet *set)
{
    RuleInfoList rules = rule_list(arena);
    RuleSet named = {0};
    EACH(name, names) {
        size_t i = 0;
        while (i < rules.count && strcmp(rules.items[i].name, *name) != 0)
            i++;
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
