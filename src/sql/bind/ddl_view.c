/* CREATE VIEW. A view keeps its query as text, with a record of what each name in it meant. */
#include <string.h>

#include "sql/bind/literals.h"
#include "sql/bind/select.h"
#include "sql/bind/table_edit.h"

static Error *check_query_size(const Draft *draft, const char *query)
{
    if (strlen(query) > MAX_SQL_BYTES)
        return REFUSE(draft, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                      "the view's query is longer than the limit of %d bytes", MAX_SQL_BYTES);
    return NULL;
}

/* VIEW-7 */
static Error *fix_literals(const Draft *draft, const char **query)
{
    if (!strchr(*query, '\''))
        return NULL;
    Scope scope = {.binder = literals_start(draft->binder)};
    StatementList parsed = {0};
    Error *error = parse_sql(draft->binder->evaluation->runtime, draft->arena, *query, &parsed);
    if (!error)
        error = bind_select(&scope, parsed.items[0]->select, (TypeIdList){0}, &(BoundSelect){0});
    if (error) {
        error->position = 0; /* which counts in the view's text */
        return error;
    }
    TRY(literals_respell(scope.binder, RESPELL_VIEW, *query, query));
    return check_query_size(draft, *query);
}

static Error *define_view(Draft *draft, const Ddl *ddl, ViewDefinition *view)
{
    Binder *binder = draft->binder;
    Scope scope = {.binder = binder};
    BoundSelect select = {0};
    binder->defines_view = true;
    TRY(bind_select(&scope, ddl->select, (TypeIdList){0}, &select));
    if (ddl->column_names.count > select.output.count)
        return REFUSE(draft, SQLSTATE_SYNTAX_ERROR,
                      "CREATE VIEW specifies more column names than columns");

    for (uint32_t i = 0; i < select.output.count; i++) {
        TextList names = i < ddl->column_names.count ? ddl->column_names : select.names;
        APPEND(draft->arena, &view->columns,
               {.id = i, .name = names.items[i], .type = select.output.items[i].expr->type});
    }
    EACH(source, binder->sources)
        APPEND(draft->arena, &view->sources, **source);
    view->query = view_query_text(draft->arena, ddl);
    TRY(check_query_size(draft, view->query));
    TRY(fix_literals(draft, &view->query));
    return check_column_count(draft, view->columns.count);
}

/* `replaced` is the name of the view if it exists already, or else NULL. */
static Error *check_distinct_names(const Draft *draft, const ViewDefinition *view,
                                   const char *replaced)
{
    Map seen = {.arena = draft->arena};
    EACH(column, view->columns) {
        if (map_get(&seen, bytes_of_text(column->name)))
            return replaced ? report_taken_column(draft, column->name, replaced)
                            : report_repeated_column(draft, column->name);
        map_put(&seen, bytes_of_text(column->name), column);
    }
    return NULL;
}

static const char *type_text(Arena *arena, Type type)
{
    Buffer text = {.arena = arena};
    type_format(&text, type);
    return buffer_text(&text);
}

/* VIEW-5 */
static Error *replace_view(Draft *draft, const Object *old, const ViewDefinition *view)
{
    TRY(check_ownership(draft->lookup, old));
    if (view->columns.count < old->view.columns.count)
        return REFUSE(draft, SQLSTATE_INVALID_TABLE_DEFINITION, "cannot drop columns from view");
    EACH(before, old->view.columns) {
        ColumnDescriptor *after = &view->columns.items[before->id];
        after->comment = before->comment;
        if (strcmp(before->name, after->name) != 0)
            return REFUSE(draft, SQLSTATE_INVALID_TABLE_DEFINITION,
                          "cannot change name of view column \"%s\" to \"%s\"", before->name,
                          after->name);
        if (!type_equal(before->type, after->type))
            return REFUSE(draft, SQLSTATE_INVALID_TABLE_DEFINITION,
                          "cannot change data type of view column \"%s\" from %s to %s",
                          before->name, type_text(draft->arena, before->type),
                          type_text(draft->arena, after->type));
    }
    draft_edit(draft, old)->view = *view;
    return check_distinct_names(draft, view, old->name);
}

/* A sequence is among a view's sources also when the view only calls a function on it. */
static bool is_read_as_table(const Binder *binder, const Object *source)
{
    if (source->kind != OBJECT_SEQUENCE)
        return true;
    EACH(column, binder->query->columns)
        if (column->origin.relation == source->id)
            return true;
    return false;
}

/* TEMP-2 */
static Error *find_persistence(const Draft *draft, const ViewDefinition *view,
                               Persistence *persistence)
{
    if (*persistence == PERSISTENCE_UNLOGGED)
        return REFUSE(draft, SQLSTATE_SYNTAX_ERROR,
                      "views cannot be unlogged because they do not have storage");
    EACH(source, view->sources) {
        const Object *read = NULL;
        TRY(lookup_reference(draft->lookup, source->id, &read));
        if (read->persistence == PERSISTENCE_TEMPORARY && is_read_as_table(draft->binder, read))
            *persistence = PERSISTENCE_TEMPORARY;
    }
    return NULL;
}

Error *bind_create_view(Draft *draft, const Ddl *ddl)
{
    TableName name = ddl->names.items[0];
    ViewDefinition view = {0};
    const Object *schema = NULL;
    const Object *old = NULL;
    TRY(define_view(draft, ddl, &view));
    Persistence persistence = ddl->persistence;
    TRY(find_persistence(draft, &view, &persistence));
    TRY(draft_find_schema(draft, name, &persistence, &schema));
    if (ddl->replaces)
        TRY(lookup_name(draft->lookup, schema->id, name.name, &old));
    if (old && old->kind != OBJECT_VIEW)
        return report_other_kind(draft->arena, name.name, OBJECT_VIEW);
    if (old)
        return replace_view(draft, old, &view);

    Object *object = NULL;
    TRY(check_distinct_names(draft, &view, NULL));
    TRY(check_name_is_free(draft, OBJECT_TABLE, schema->id, name.name));
    TRY(draft_create(draft, OBJECT_VIEW, schema->id, name.name, draft->role, &object));
    object->view = view;
    object->persistence = persistence;
    return NULL;
}
