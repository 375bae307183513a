/* CHECK constraints, and what they share with foreign keys. */
#include <string.h>

#include "sql/bind/expression.h"
#include "sql/bind/literals.h"
#include "sql/bind/table_edit.h"
#include "sql/expr/function_session.h"

Error *report_taken_constraint(const Draft *draft, const char *name, const char *table)
{
    return REFUSE(draft, SQLSTATE_DUPLICATE_OBJECT,
                  "constraint \"%s\" for relation \"%s\" already exists", name, table);
}

Error *table_insert_constraint(const Draft *draft, TableDescriptor *table, Constraint constraint)
{
    if (has_constraint_named(table, constraint.name))
        return report_taken_constraint(draft, constraint.name, table->name);
    if (table->constraints.count == MAX_TABLE_CONSTRAINTS)
        return REFUSE(draft, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                      "tables can have at most %d checks and foreign keys", MAX_TABLE_CONSTRAINTS);
    APPEND(draft->arena, &table->constraints, constraint);
    Constraint *place = &LAST(table->constraints);
    for (; place > table->constraints.items && strcmp(place[-1].name, constraint.name) > 0; place--)
        *place = place[-1];
    *place = constraint;
    return NULL;
}

Error *draft_prove(Draft *draft, const Object *table, const Constraint *constraint)
{
    CatalogChange *change = draft_change(draft, table);
    if (!change->before || !constraint->is_valid)
        return NULL;
    APPEND(draft->arena, &change->unproven, constraint->name);
    if (constraint->kind == CONSTRAINT_CHECK)
        return NULL;
    const Object *referenced = NULL;
    TRY(lookup_reference(draft->lookup, constraint->referenced_table, &referenced));
    draft_change(draft, referenced)->is_consulted = true;
    return NULL;
}

static Error *bind_check(Binder *binder, const char *table, NamedValueList columns,
                         const Syntax *syntax, const Expr **condition)
{
    Scope scope = scope_of_row(binder, table, columns);
    scope.lone_expression = "check constraint";
    return bind_condition(&scope, "check constraints", "CHECK", syntax, condition);
}

static const char query_start[] = "SELECT WHERE ";

static const char *source_as_query(Arena *arena, const CheckSource *source)
{
    return arena_format(arena, "%s%s", query_start, source->text);
}

static Error *bind_source(Binder *binder, const CheckSource *source, NamedValueList columns,
                          const Expr **condition)
{
    StatementList query = {0};
    Error *error = parse_sql(binder->evaluation->runtime, binder->arena,
                             source_as_query(binder->arena, source), &query);
    if (!error)
        error =
            bind_check(binder, source->table, columns, query.items[0]->select->where, condition);
    if (error)
        error->position = 0; /* which counts in the constraint's text */
    return error;
}

/* CHECK-3 */
static Error *fix_literals(const TableEdit *edit, CheckSource *source)
{
    if (!strchr(source->text, '\''))
        return NULL;
    Binder *binder = literals_start(edit->draft->binder);
    const char *query = source_as_query(binder->arena, source);
    TRY(bind_source(binder, source, columns_of_row(binder->arena, edit->table),
                    &(const Expr *){0}));
    TRY(literals_respell(binder, RESPELL_CHECK, query, &query));
    source->text = query + strlen(query_start);
    return NULL;
}

/* A condition is kept as text, and must still bind once its table is in another schema. */
static Error *drop_own_schema(const TableEdit *edit, const Syntax **syntax)
{
    if (!*syntax)
        return NULL;
    Arena *arena = edit->draft->arena;
    Syntax *copy = arena_copy(arena, *syntax, sizeof *copy);
    *syntax = copy;
    if (copy->kind == SYNTAX_COLUMN && copy->schema) {
        const Object *schema = NULL;
        TRY(lookup_id(edit->draft->lookup, edit->object->parent, &schema));
        if (schema && strcmp(copy->schema, schema->name) == 0)
            copy->schema = NULL;
    }
    copy->operands = LIST_COPY(arena, copy->operands);
    for (size_t i = 0; i < copy->operands.count; i++)
        TRY(drop_own_schema(edit, &copy->operands.items[i]));
    return NULL;
}

/* CHECK-1 */
static Error *add_check(TableEdit *edit, const ConstraintDefinition *definition)
{
    Draft *draft = edit->draft;
    TableDescriptor *table = edit->table;
    const Syntax *condition = definition->condition;
    TRY(drop_own_schema(edit, &condition));
    Buffer text = {.arena = draft->arena};
    syntax_format(&text, condition);
    Constraint check = {.kind = CONSTRAINT_CHECK,
                        .name = definition->name,
                        .is_valid = !definition->is_not_valid || !edit->old,
                        .source = {.text = buffer_text(&text), .table = table->name}};
    TRY(bind_check(draft->binder, table->name, columns_of_row(draft->arena, table), condition,
                   &check.condition));
    TRY(fix_literals(edit, &check.source));
    Bitset read = expr_columns(draft->arena, check.condition);
    EACH_BIT(position, read) {
        APPEND(draft->arena, &check.columns, table->columns.items[position].id);
        APPEND(draft->arena, &check.source.columns, table->columns.items[position].name);
    }
    if (!check.name)
        TRY(choose_name(edit, check.columns.count == 1 ? check.source.columns : (TextList){0},
                        "check", &check.name));
    else if (!edit->old && table_find_constraint(table, check.name))
        return REFUSE(draft, SQLSTATE_DUPLICATE_OBJECT, "check constraint \"%s\" already exists",
                      check.name);
    TRY(table_insert_constraint(draft, table, check));
    return draft_prove(draft, edit->object, &check);
}

Error *table_edit_add_constraints(TableEdit *edit, const Additions *additions, ConstraintKind kind)
{
    EACH(definition, additions->constraints)
        if (definition->kind == kind)
            TRY(kind == CONSTRAINT_CHECK ? add_check(edit, definition)
                                         : table_edit_add_foreign_key(edit, definition));
    return NULL;
}

/* CHECK-3 */
static Error *renew_check(TableEdit *edit, Constraint *check)
{
    Draft *draft = edit->draft;
    NamedValueList all = columns_of_row(draft->arena, edit->table);
    IndexList positions = table_positions(draft->arena, edit->table, check->columns);
    NamedValueList columns = {0};
    for (size_t i = 0; i < positions.count; i++)
        APPEND(
            draft->arena, &columns,
            {.name = check->source.columns.items[i], .value = all.items[positions.items[i]].value});
    Binder *binder = draft->binder;
    expr_add_sequences(draft->arena, check->condition, &binder->called_sequences);
    Error *error = bind_source(binder, &check->source, columns, &check->condition);
    binder->called_sequences = (IndexList){0};
    return error ? error : draft_prove(draft, edit->object, check);
}

Error *table_edit_renew_constraints(TableEdit *edit, uint32_t column_id)
{
    Draft *draft = edit->draft;
    EACH(constraint, edit->table->constraints)
        if (list_has_index(constraint->columns, column_id))
            TRY(constraint->kind == CONSTRAINT_CHECK
                    ? renew_check(edit, constraint)
                    : draft_prove_foreign_key(draft, edit->object, constraint));
    EACH(id, edit->table->referrers) {
        const Object *referrer = NULL;
        TRY(lookup_reference(draft->lookup, *id, &referrer));
        EACH(key, referrer->table->constraints)
            if (key->referenced_table == edit->table->id &&
                list_has_index(key->referenced_columns, column_id))
                TRY(draft_prove_foreign_key(draft, referrer, key));
    }
    return NULL;
}
