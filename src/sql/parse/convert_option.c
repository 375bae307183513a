/* The values of options in brackets, and storage parameters. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "sql/parse/convert.h"
#include "sql/types/value.h"

enum {
    LEAST_FILLFACTOR = 10,
    MOST_FILLFACTOR = 100,
};

Error *convert_option_text(const Converter *converter, const PgQuery__DefElem *option,
                           const char **text)
{
    const ParseNode *value = option->arg;
    *text = "";
    if (!value)
        return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR, "%s requires a parameter",
                         option->defname);
    if (value->node_case == NODE_KIND(LIST) && value->list->n_items == 1)
        value = value->list->items[0];
    if (value->node_case == NODE_KIND(TYPE_NAME)) /* as a bare word is parsed in some places */
        value = value->type_name->names[0];

    if (value->node_case == NODE_KIND(STRING))
        *text = convert_name(converter, value);
    else if (value->node_case == NODE_KIND(INTEGER))
        *text = arena_format(converter->arena, "%d", value->integer->ival);
    else if (value->node_case == NODE_KIND(FLOAT))
        *text = arena_copy_text(converter->arena, value->float_->fval);
    else if (value->node_case == NODE_KIND(BOOLEAN))
        *text = value->boolean->boolval ? "true" : "false";
    else if (value->node_case == NODE_KIND(A_STAR))
        *text = "*";
    else
        return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR, "%s requires a single value",
                         option->defname);
    return NULL;
}

Error *convert_option_boolean(const Converter *converter, const PgQuery__DefElem *option,
                              bool *is_on)
{
    const ParseNode *value = option->arg;
    if (!value || (value->node_case == NODE_KIND(INTEGER) && (uint32_t)value->integer->ival <= 1)) {
        *is_on = !value || value->integer->ival;
        return NULL;
    }
    const char *word = NULL;
    TRY(convert_option_text(converter, option, &word));
    *is_on = strcasecmp(word, "true") == 0 || strcasecmp(word, "on") == 0;
    if (*is_on || strcasecmp(word, "false") == 0 || strcasecmp(word, "off") == 0)
        return NULL;
    return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR, "%s requires a Boolean value",
                     option->defname);
}

static Error *check_fillfactor(const Converter *converter, const PgQuery__DefElem *option)
{
    const char *text = "true";
    if (option->arg)
        TRY(convert_option_text(converter, option, &text));
    Value percent;
    if (value_parse(converter->arena, type_of(TYPE_DOUBLE), bytes_of_text(text), &percent))
        return error_new(converter->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "invalid value for integer option \"fillfactor\": %s", text);
    if (rint(percent.floating) >= LEAST_FILLFACTOR && rint(percent.floating) <= MOST_FILLFACTOR)
        return NULL;
    return error_new(converter->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                     "value %s out of bounds for option \"fillfactor\"", text);
}

/* BULK-1 */
Error *check_storage_parameters(const Converter *converter, ParseNode *const *options, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const PgQuery__DefElem *option = options[i]->def_elem;
        TRY(refuse_if(converter,
                      *option->defnamespace || strcmp(option->defname, "fillfactor") != 0,
                      "a storage parameter other than fillfactor"));
        if (i > 0)
            return error_new(converter->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                             "parameter \"fillfactor\" specified more than once");
        TRY(check_fillfactor(converter, option));
    }
    return NULL;
}
