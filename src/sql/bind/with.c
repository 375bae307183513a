/* QUERY-11, QUERY-12 */
#include "sql/bind/with.h"

#include "sql/bind/subquery.h"
#include "sql/bind/tables.h"
#include "sql/parse/ddl.h"

Error *common_table_name_columns(CommonTable *table, TextList names)
{
    const Binder *binder = table->scope->binder;
    TextList aliases = table->item->column_names;
    if (aliases.count > names.count)
        return FAIL_AT(binder, table->item->name.position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                       "WITH query \"%s\" has %zu columns available but %zu columns specified",
                       table->item->name.text, names.count, aliases.count);
    table->names = LIST_COPY(binder->arena, names);
    for (size_t i = 0; i < aliases.count; i++)
        table->names.items[i] = aliases.items[i];
    return NULL;
}

static const With *with_of(const Statement *statement)
{
    return statement->kind == STATEMENT_SELECT ? &statement->select->with : &statement->with;
}

static bool is_item_of(const CommonTable *table, const With *with)
{
    EACH(item, with->items) {
        if (item == table->item)
            return true;
    }
    return false;
}

/* The command that the write stands directly under, if PostgreSQL allows it there; or NULL. */
static const char *enclosing_command(const CommonTable *table, const Statement *statement)
{
    if (statement->kind == STATEMENT_EXPLAIN)
        return is_item_of(table, with_of(statement->explain->statement)) ? "EXPLAIN" : NULL;
    if (statement->kind == STATEMENT_COPY && statement->inner)
        return is_item_of(table, with_of(statement->inner)) ? "COPY" : NULL;
    if (statement->kind == STATEMENT_DDL && statement->ddl->kind == DDL_CREATE_TABLE_AS)
        return is_item_of(table, &statement->ddl->select->with) ? "CREATE TABLE AS" : NULL;
    return NULL;
}

static Error *check_at_top_level(const CommonTable *table)
{
    const Binder *binder = table->scope->binder;
    if (is_item_of(table, with_of(binder->statement)))
        return NULL;
    Position position = table->item->name.position;
    const char *command = enclosing_command(table, binder->statement);
    if (command)
        return error_at(position,
                        error_unsupported(binder->arena, "a write within WITH under %s", command));
    return FAIL_AT(binder, position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                   "WITH clause containing a data-modifying statement must be at the top level");
}

/* WRITE-9 */
static Error *define_write(CommonTable *table)
{
    Binder *binder = table->scope->binder;
    TRY(check_at_top_level(table));
    Scope closed = {.binder = binder, .parent = table->scope, .defines = table};
    const FromItem *outer_target = binder->target;
    BoundStatement bound = {0};
    table->progress = BEFORE_TERMS;
    TRY(bind_within_with(&(Scope){.binder = binder, .parent = &closed}, table->item->write,
                         &bound));
    table->progress = FINISHED;
    table->is_volatile = true;
    binder->target = outer_target;

    ExprList returned = {0};
    EACH(column, bound.query.output)
        APPEND(binder->arena, &returned, binder_column(binder, *column));
    TRY(common_table_name_columns(table, bound.query.output_names));
    TRY(subquery_add_rows(binder,
                          relation_project(binder, bound.query.relation, returned, table->names),
                          (ExprList){0}, &table->call));
    LAST(binder->query->subqueries).is_write = true;
    return NULL;
}

static Error *define(CommonTable *table)
{
    if (table->item->write)
        return define_write(table);
    Binder *binder = table->scope->binder;
    ExprSet outer_values = {0};
    Scope closed = {
        .binder = binder, .parent = table->scope, .outer_values = &outer_values, .defines = table};
    Scope inner = {.binder = binder, .parent = &closed};
    inner.recursion = table->may_recurse ? table : NULL;
    size_t volatile_before = binder->volatile_count;
    BoundSelect bound = {0};
    table->progress = BEFORE_TERMS;
    TRY(bind_select(&inner, table->item->select, (TypeIdList){0}, &bound));
    table->progress = FINISHED;
    table->is_volatile = binder->volatile_count > volatile_before;
    TRY(common_table_name_columns(table, bound.names));
    return subquery_add_rows(binder, bound_select_relation(binder, &bound), outer_values.members,
                             &table->call);
}

/* As with a view, the depth of the query adds to that of the reference. */
static Error *define_at_reference(CommonTable *table)
{
    Binder *binder = table->scope->binder;
    if (binder->syntax_depth + table->item->depth > MAX_SYNTAX_DEPTH)
        return error_new(binder->arena, SQLSTATE_STATEMENT_TOO_COMPLEX,
                         "statement and its WITH queries are nested more than %d levels deep",
                         MAX_SYNTAX_DEPTH);
    binder->syntax_depth += table->item->depth;
    TRY(define(table));
    binder->syntax_depth -= table->item->depth;
    return NULL;
}

Error *with_begin(Scope *scope, const With *with)
{
    Binder *binder = scope->binder;
    CommonTable *tables = NEW_ARRAY(binder->arena, CommonTable, with->items.count);
    scope->common_tables = NEW(binder->arena, Map);
    scope->common_tables->arena = binder->arena;
    for (size_t i = 0; i < with->items.count; i++) {
        const WithItem *item = &with->items.items[i];
        MapEntry *entry = map_entry(scope->common_tables, bytes_of_text(item->name.text));
        if (entry->value)
            return FAIL_AT(binder, item->name.position, SQLSTATE_DUPLICATE_ALIAS,
                           "WITH query name \"%s\" specified more than once", item->name.text);
        tables[i] = (CommonTable){.item = item, .scope = scope, .may_recurse = with->is_recursive};
        entry->value = &tables[i];
    }
    for (size_t i = 0; i < with->items.count; i++)
        if (tables[i].progress == NOT_BEGUN)
            TRY(define(&tables[i]));
    return NULL;
}

static BoundSubquery *subquery_of(const CommonTable *table)
{
    ASSERT(table->call);
    return &table->scope->binder->query->subqueries.items[table->call->index];
}

/* No rule reaches into a recursion, so it is computed once even where it stands. */
static void inline_if_possible(const CommonTable *table)
{
    BoundSubquery *subquery = subquery_of(table);
    bool is_fenced = table->item->is_materialized || table->is_volatile;
    if (table->reference_count != 1 || subquery->is_correlated || (is_fenced && !table->work_table))
        return;
    const Binder *binder = table->scope->binder;
    Relation *reference = table->first_reference;
    *reference = (Relation){
        .kind = RELATION_PROJECT, .columns = reference->columns, .input = subquery->relation};
    EACH(column, subquery->relation->columns)
        APPEND(binder->arena, &reference->expressions, binder_column(binder, *column));
    subquery->is_inlined = true;
}

void with_finish(const Scope *scope)
{
    EACH(entry, scope->common_tables->entries)
        inline_if_possible(entry->value);
}

/* Also gives the table of the same WITH in whose query `scope` is, or NULL. */
static CommonTable *find_common_table(Scope *scope, const char *name, const CommonTable **within)
{
    const Binder *binder = scope->binder;
    bool is_last_chain = binder->expansion || !binder->statement_scope;
    for (*within = NULL; scope; scope = scope->parent) {
        CommonTable *table =
            scope->common_tables ? map_get(scope->common_tables, bytes_of_text(name)) : NULL;
        if (table && (table->may_recurse || !*within || table->item < (*within)->item))
            return table;
        is_last_chain |= scope == binder->statement_scope;
        *within = scope->defines;
    }
    return is_last_chain ? NULL : find_common_table(binder->statement_scope, name, within);
}

static bool is_within_subquery(const Scope *scope, const Scope *owner)
{
    for (; scope != owner; scope = scope->parent)
        if (scope->outer_values)
            return true;
    return false;
}

static Error *call_table(Scope *scope, CommonTable *table, const Relation **relation)
{
    Binder *binder = scope->binder;
    const BoundSubquery *subquery = subquery_of(table);
    if (table->is_volatile && subquery->is_correlated &&
        (table->reference_count > 0 || is_within_subquery(scope, table->scope)))
        return error_unsupported(binder->arena,
                                 "reading a volatile and correlated WITH query more than once");
    ColumnList columns = {0};
    for (size_t i = 0; i < table->names.count; i++) {
        Type type = binder->query->columns.items[subquery->relation->columns.items[i]].type;
        APPEND(binder->arena, &columns,
               binder_add_column(binder, table->item->name.text, table->names.items[i], type));
    }
    Relation call =
        relation_of_call(binder, call_carried_inward(scope, table->scope, table->call), columns);
    Relation *reference = arena_copy(binder->arena, &call, sizeof call);
    if (table->reference_count++ == 0)
        table->first_reference = reference;
    *relation = reference;
    return NULL;
}

/* Under NOT MATERIALIZED, each reference after the first has a copy of its own. */
static Error *refer_to(Scope *scope, CommonTable *table, const Relation **relation)
{
    if (table->progress == NOT_BEGUN)
        TRY(define_at_reference(table));
    if (table->reference_count == 0 || !table->item->is_not_materialized || table->is_volatile ||
        table->work_table)
        return call_table(scope, table, relation);

    CommonTable copy = {
        .item = table->item, .scope = table->scope, .may_recurse = table->may_recurse};
    TRY(define_at_reference(&copy));
    TRY(call_table(scope, &copy, relation));
    inline_if_possible(&copy);
    return NULL;
}

Error *with_bind_reference(Scope *scope, const FromItem *item, const Relation **relation,
                           NamedTable *named)
{
    Binder *binder = scope->binder;
    const CommonTable *within = NULL;
    bool may_be_common = !item->table.schema && item != binder->target;
    CommonTable *table = may_be_common ? find_common_table(scope, item->table.name, &within) : NULL;
    if (!table)
        return NULL;
    const WithItem *definition = table->item;
    if (definition->write && table == within)
        return FAIL_AT(binder, definition->name.position, SQLSTATE_INVALID_RECURSION,
                       "recursive query \"%s\" must not contain data-modifying statements",
                       definition->name.text);
    if (definition->write && definition->write->returning.count == 0)
        return FAIL_AT(binder, item->table.position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "WITH query \"%s\" does not have a RETURNING clause", definition->name.text);
    if (table == within)
        TRY(recursion_bind_reference(scope, table, item->table.position, relation));
    else if (table->progress == NOT_BEGUN || table->progress == FINISHED)
        TRY(refer_to(scope, table, relation));
    else
        return FAIL_AT(binder, table->item->name.position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "mutual recursion between WITH items is not implemented");

    named->unlockable = "a WITH query";
    for (size_t i = 0; i < table->names.count; i++)
        APPEND(binder->arena, &named->columns,
               {.name = table->names.items[i],
                .value = binder_column(binder, (*relation)->columns.items[i])});
    return binder_check_column_count(binder);
}
