/* CURRENT_USER and its kin, which are constants of one statement (NAME-4). */
#include "sql/bind/expression.h"

bool is_session_value(const Syntax *call)
{
    return call->operands.count == 0 &&
           is_among_words(call->text, "current_catalog current_database current_role "
                                      "current_schema current_user session_user user");
}

/* NULL if the search path has no schema. */
static Error *find_subject(Lookup *lookup, const char *name, const Object **object)
{
    const Identity *identity = lookup->identity;
    if (is_among_words(name, "current_catalog current_database"))
        return lookup_database(lookup, object);
    if (is_among_words(name, "current_role current_user user"))
        return lookup_role(lookup, identity->role, object);
    if (is_among_words(name, "session_user"))
        return lookup_role(lookup, identity->session_user, object);
    ObjectList path = {0};
    TRY(lookup_path(lookup, &path));
    *object = path.count > 0 ? path.items[0] : NULL;
    return NULL;
}

Error *bind_session_value(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    if (scope->is_default)
        return error_at(syntax->position,
                        error_unsupported(binder->arena, "%s in a default", syntax->text));
    const Object *object = NULL;
    TRY(find_subject(binder->lookup, syntax->text, &object));
    *result = expr_constant(binder->arena, type_of(TYPE_TEXT),
                            object ? (Value){.bytes = bytes_of_text(object->name)} : NULL_VALUE);
    return NULL;
}
