/* CURRENT_USER and its kin, which are constants of one statement (NAME-4), and sequences' names. */
#include <string.h>

#include "sql/bind/expression.h"
#include "sql/bind/literals.h"
#include "sql/bind/relation_name.h"
#include "sql/bind/tables.h"
#include "sql/expr/function_session.h"
#include "sql/types/catalog_types.h"

bool is_session_value(const Syntax *call)
{
    return call->operands.count == 0 &&
           is_among_words(call->text, "current_catalog current_database current_role "
                                      "current_schema current_user session_user user");
}

/* An expression that a descriptor keeps is evaluated by other sessions. */
Error *bind_session_value(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    if (scope->lone_expression) {
        *result = expr_session_name(binder->arena, syntax->text);
        return NULL;
    }
    const char *name = NULL;
    TRY(find_session_name(binder->lookup, syntax->text, &name));
    *result = expr_constant(binder->arena, type_of(TYPE_NAME),
                            name ? (Value){.bytes = bytes_of_text(name)} : NULL_VALUE);
    return NULL;
}

static Error *find_named_sequence(Binder *binder, const Syntax *literal, ObjectId *id)
{
    EACH(called, binder->called_sequences) {
        *id = *called;
        if (strcmp(literal->text, sequence_mark(binder->arena, *called)) == 0)
            return NULL;
    }
    TableName name;
    const Object *sequence = NULL;
    TRY(error_at(literal->position,
                 relation_name_parse(binder->arena, bytes_of_text(literal->text), &name)));
    name.position = literal->position;
    TRY(find_source(binder, name, &(ViewSource *){0}, &sequence));
    if (sequence->kind != OBJECT_SEQUENCE)
        return report_other_kind(binder->arena, sequence->name, OBJECT_SEQUENCE);
    *id = sequence->id;
    return NULL;
}

/* SEQUENCE-4 */
Error *bind_sequence_name(Binder *binder, const Syntax *syntax, const Expr **call)
{
    if ((*call)->kind != EXPR_CALL || !function_names_sequence((*call)->function))
        return NULL;
    const Syntax *literal = syntax->operands.items[0];
    if (literal->kind == SYNTAX_CAST && literal->type.id == TYPE_REGCLASS)
        literal = literal->operands.items[0];
    if (literal->kind != SYNTAX_STRING || spells_oid(bytes_of_text(literal->text)))
        return NULL;
    ObjectId sequence = 0;
    TRY(find_named_sequence(binder, literal, &sequence));
    literals_note_sequence(binder, literal, sequence);
    ExprList others = {.items = (*call)->arguments.items + 1,
                       .count = (*call)->arguments.count - 1};
    *call = expr_sequence_call(binder->arena, (*call)->function->name, sequence, others);
    return NULL;
}
