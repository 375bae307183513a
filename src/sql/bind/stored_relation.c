/* A table or a view in a FROM clause: what its name means, and the privileges that it takes. */
#include <string.h>

#include "sql/bind/relation_name.h"
#include "sql/bind/select.h"
#include "sql/bind/set_call.h"
#include "sql/bind/tables.h"
#include "sql/catalog/system.h"
#include "sql/expr/function_session.h"
#include "sql/expr/function_system.h"
#include "sql/expr/set_function.h"

/* A view whose query is being bound in place of its name. */
struct Expansion {
    const Object *view;
    const Expansion *outer;
};

static bool is_source_of(const ViewSource *source, TableName name)
{
    return strcmp(source->name, name.name) == 0 && source->is_qualified == (name.schema != NULL) &&
           (!name.schema || strcmp(source->schema, name.schema) == 0);
}

/* VIEW-2: within a view, a name means what it did when the view was made. */
static Error *recall_source(const Binder *binder, TableName name, ViewSource **source,
                            const Object **object)
{
    const Object *view = binder->expansion->view;
    EACH(known, view->view.sources) {
        if (is_source_of(known, name)) {
            *source = arena_copy(binder->arena, known, sizeof *known);
            (*source)->columns = LIST_COPY(binder->arena, known->columns);
            return lookup_reference(binder->lookup, known->id, object);
        }
    }
    return error_new(binder->arena, SQLSTATE_DATA_CORRUPTED,
                     "view \"%s\" has no record of relation \"%s\"", view->name, name.name);
}

/* Every mention of one name shares a source, which gathers what the query uses of it. */
static Error *resolve_source(Binder *binder, TableName name, ViewSource **source,
                             const Object **object)
{
    TRY(require_readable(binder->lookup, name, object));
    EACH(known, binder->sources) {
        *source = *known;
        if (is_source_of(*known, name))
            return NULL;
    }
    const Object *schema = NULL;
    TRY(lookup_reference(binder->lookup, (*object)->parent, &schema));
    *source = NEW(binder->arena, ViewSource);
    **source = (ViewSource){schema->name, name.name, name.schema != NULL, .id = (*object)->id};
    ColumnDescriptorList columns = object_columns(*object);
    EACH(column, columns)
        if (!column->is_hidden)
            APPEND(binder->arena, &(*source)->columns, {column->id, column->name, false});
    APPEND(binder->arena, &binder->sources, *source);
    return NULL;
}

Error *find_source(Binder *binder, TableName name, ViewSource **source, const Object **object)
{
    return binder->expansion ? recall_source(binder, name, source, object)
                             : resolve_source(binder, name, source, object);
}

static Relation relation_of_columns(Binder *binder, RelationKind kind, const char *qualifier,
                                    ColumnDescriptorList columns)
{
    Relation relation = {.kind = kind};
    EACH(column, columns)
        APPEND(binder->arena, &relation.columns,
               binder_add_column(binder, qualifier, column->name, column->type));
    return relation;
}

/* SEQUENCE-8: no value is logged ahead of its use. */
static const Relation *read_sequence(Binder *binder, const char *qualifier, const Object *sequence)
{
    Arena *arena = binder->arena;
    Relation state =
        relation_of_columns(binder, RELATION_VALUES, qualifier, object_columns(sequence));
    ExprList row = {0};
    APPEND(arena, &row, expr_sequence_call(arena, "last_value_of", sequence->id, (ExprList){0}));
    APPEND(arena, &row, expr_constant(arena, type_of(TYPE_BIGINT), (Value){.integer = 0}));
    APPEND(arena, &row, expr_sequence_call(arena, "is_called_of", sequence->id, (ExprList){0}));
    APPEND(arena, &state.rows, row);
    return relation_new(binder, state);
}

/* SYSTEM-2: the plan counts through the rows, which are made only when it runs. */
static const Relation *read_system_relation(Binder *binder, const char *qualifier,
                                            const Object *object)
{
    Arena *arena = binder->arena;
    Scope scope = {.binder = binder};
    const Expr *first = expr_constant(arena, type_of(TYPE_INTEGER), (Value){.integer = 1});
    const Expr *row = set_calls_add(
        &scope, SET_FUNCTION_INTEGERS,
        binder_pair(binder, first, expr_system_row_count(arena, object->name)), "row");
    Relation values =
        relation_of_columns(binder, RELATION_PROJECT, qualifier, object->view.columns);
    values.input = set_calls_place(&scope, one_empty_row(binder));
    EACH(column, object->view.columns)
        APPEND(arena, &values.expressions,
               expr_system_value(arena, object->name, row, column->id, column->type.id));
    return relation_new(binder, values);
}

static Error *parse_view(Binder *binder, const Object *view, const Statement **query)
{
    for (const Expansion *outer = binder->expansion; outer; outer = outer->outer)
        if (outer->view->id == view->id)
            return error_new(binder->arena, SQLSTATE_INVALID_OBJECT_DEFINITION,
                             "infinite recursion detected in rules for relation \"%s\"",
                             view->name);
    StatementList statements = {0};
    TRY(parse_sql(binder->evaluation->runtime, binder->arena, view->view.query, &statements));
    if (statements.count != 1 || statements.items[0]->kind != STATEMENT_SELECT)
        return error_new(binder->arena, SQLSTATE_DATA_CORRUPTED, "view \"%s\" has no query",
                         view->name);
    *query = statements.items[0];
    binder->remaining_expansion += MAX_EXPANSION_PER_SQL_BYTE * (*query)->source.size;
    return NULL;
}

/* VIEW-1, VIEW-6 */
static Error *expand_view(Binder *binder, const Object *view, const Relation **relation)
{
    const Statement *query = NULL;
    TRY(parse_view(binder, view, &query));
    ASSERT(query);
    if (binder->syntax_depth + query->depth > MAX_SYNTAX_DEPTH)
        return error_new(binder->arena, SQLSTATE_STATEMENT_TOO_COMPLEX,
                         "statement and its views are nested more than %d levels deep",
                         MAX_SYNTAX_DEPTH);
    Expansion expansion = {view, binder->expansion};
    Scope scope = {.binder = binder};
    BoundSelect select = {0};
    binder->expansion = &expansion;
    binder->syntax_depth += query->depth;
    Error *error = bind_select(&scope, query->select, (TypeIdList){0}, &select);
    binder->syntax_depth -= query->depth;
    binder->expansion = expansion.outer;
    if (error) {
        error->position = 0; /* which counts in the view's text */
        return error;
    }
    ASSERT(select.output.count == view->view.columns.count);
    *relation = bound_select_relation(binder, &select);
    return NULL;
}

/* Columns keep their order. One that was dropped unused still counts in a list of aliases. */
static NamedValueList show_columns(const Binder *binder, const ViewSource *source,
                                   ColumnDescriptorList current, ColumnList ids)
{
    NamedValueList shown = {0};
    size_t position = 0;
    EACH(column, source->columns) {
        bool exists = position < current.count && current.items[position].id == column->id;
        const Expr *value = exists ? binder_column(binder, ids.items[position++])
                                   : expr_constant(binder->arena, type_of(TYPE_TEXT), NULL_VALUE);
        APPEND(binder->arena, &shown, {column->name, value, &column->is_used});
    }
    return shown;
}

/* VIEW-3 */
Requirement *require_of_reader(Binder *binder, const Object *object, Privilege privilege)
{
    Requirement *requirement = binder_require(binder, object, privilege);
    if (binder->expansion)
        requirement->role = binder->expansion->view->owner;
    return requirement;
}

/* GRANT-3: the target of a write needs SELECT only if one of its columns is read. */
static void require_select(Binder *binder, const FromItem *item, const Object *object,
                           NamedValueList columns)
{
    Requirement *requirement = require_of_reader(binder, object, PRIVILEGE_SELECT);
    if (item != binder->target)
        return;
    requirement->applies = false;
    EACH(column, columns)
        column->is_used = &requirement->applies;
}

static void mark_origins(const Binder *binder, const Object *object, ColumnList ids)
{
    ColumnDescriptorList columns = object_columns(object);
    uint16_t number = 0;
    for (size_t i = 0; i < columns.count; i++) {
        if (!columns.items[i].is_hidden)
            binder->query->columns.items[ids.items[i]].origin =
                (ColumnOrigin){object->id, ++number};
    }
}

Error *bind_stored_relation(Binder *binder, const FromItem *item, const Relation **relation,
                            NamedTable *named)
{
    const Object *object = NULL;
    TRY(find_source(binder, item->table, &named->source, &object));
    ASSERT(object);
    const char *qualifier = item->alias ? item->alias : object->name;
    ColumnDescriptorList columns = object_columns(object);
    if (object->table) {
        Relation scan = relation_of_columns(binder, RELATION_SCAN, qualifier, columns);
        scan.table = object->table;
        *relation = named->scan = relation_new(binder, scan);
    } else if (binder->defines_view) {
        *relation =
            relation_new(binder, relation_of_columns(binder, RELATION_VALUES, qualifier, columns));
    } else if (is_system_id(object->id)) {
        *relation = read_system_relation(binder, qualifier, object);
    } else if (object->kind == OBJECT_SEQUENCE) {
        require_select(binder, item, object, (NamedValueList){0});
        *relation = read_sequence(binder, qualifier, object);
    } else {
        /* Its own privileges are checked before those of what it reads. */
        require_select(binder, item, object, (NamedValueList){0});
        TRY(expand_view(binder, object, relation));
    }
    mark_origins(binder, object, (*relation)->columns);
    named->columns = show_columns(binder, named->source, columns, (*relation)->columns);
    if (object->table && !binder->defines_view)
        require_select(binder, item, object, named->columns);
    return binder_check_column_count(binder);
}

Error *require_target(Binder *binder, TableName name, Privilege privilege,
                      const TableDescriptor **table)
{
    const Object *object = NULL;
    TRY(require_readable(binder->lookup, name, &object));
    TRY(check_is_not_system(binder->arena, object));
    if (object->kind == OBJECT_SEQUENCE)
        return error_new(binder->arena, SQLSTATE_WRONG_OBJECT_TYPE, "cannot change sequence \"%s\"",
                         object->name);
    if (!object->table)
        return error_at(name.position, error_unsupported(binder->arena, "writing to a view"));
    binder_require(binder, object, privilege);
    *table = object->table;
    return NULL;
}
