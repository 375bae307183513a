/* Window definitions, and the relations that compute the calls over them. */
#include "sql/bind/window.h"

#include <string.h>

#include "base/sort.h"
#include "sql/bind/expression.h"

Error *forbid_window_call(const Binder *binder, Position call, const char *clause)
{
    if (!call)
        return NULL;
    return FAIL_AT(binder, call, SQLSTATE_WINDOWING_ERROR, "window functions are not allowed in %s",
                   clause);
}

uint32_t windowing_add_input(Scope *scope, const Expr *input)
{
    return expr_set_add(scope->binder->arena, &scope->windowing.inputs, input);
}

/* A window that has a name is always added, and any other only if its text is new. */
static Error *add_definition(Scope *scope, const WindowSyntax *syntax, WindowDefinition **added)
{
    Arena *arena = scope->binder->arena;
    Windowing *windowing = &scope->windowing;
    Buffer text = {.arena = arena};
    window_syntax_format(&text, syntax);
    windowing->by_text.arena = arena;
    MapEntry *entry = map_entry(&windowing->by_text, buffer_bytes(&text));
    *added = entry->value;
    bool is_repeated = *added && !syntax->name;
    bool notes_literals = scope->binder->literals; /* of which each repetition has its own */
    if (is_repeated && !notes_literals)
        return NULL;
    if (windowing->definitions.count == MAX_QUERY_WINDOWS && !notes_literals)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a query can have at most %d windows", MAX_QUERY_WINDOWS);

    WindowDefinition *definition = NEW(arena, WindowDefinition);
    *definition = (WindowDefinition){.syntax = syntax, .results = {.arena = arena}};
    APPEND(arena, &windowing->definitions, definition);
    *added = is_repeated ? *added : definition;
    entry->value = entry->value ? entry->value : *added;
    return NULL;
}

Error *windowing_start(Scope *scope, const Select *select)
{
    WindowDefinition *added = NULL;
    EACH(syntax, select->windows)
        TRY(add_definition(scope, *syntax, &added));
    return NULL;
}

/* The first of that name, if it comes before `limit`, which may be NULL. */
static WindowDefinition *find_named(const Scope *scope, const char *name,
                                    const WindowDefinition *limit)
{
    EACH(definition, scope->windowing.definitions) {
        const char *own = (*definition)->syntax->name;
        if (*definition == limit)
            break;
        if (own && strcmp(own, name) == 0)
            return *definition;
    }
    return NULL;
}

static Error *report_missing(const Scope *scope, const WindowSyntax *syntax, const char *name)
{
    return FAIL_AT(scope->binder, syntax->position, SQLSTATE_UNDEFINED_OBJECT,
                   "window \"%s\" does not exist", name);
}

Error *windowing_find(Scope *scope, const WindowSyntax *over, WindowDefinition **definition)
{
    if (!over->name)
        return add_definition(scope, over, definition);
    *definition = find_named(scope, over->name, NULL);
    return *definition ? NULL : report_missing(scope, over, over->name);
}

/* Unlike a query's sort keys, these are never positions or names in the select list. */
static Error *bind_key(Scope *scope, const Syntax *syntax, Direction direction, Ordering *keys)
{
    Term term = {0};
    TRY(bind_clause(scope, NULL, syntax, &term));
    TRY(coerce_unknown(scope->binder, &term));
    SortKey key = {windowing_add_input(scope, term.expr), direction.descending,
                   direction.nulls_first};
    ordering_add_key(scope->binder->arena, keys, key);
    if (keys->count > MAX_SELECT_LIST_ITEMS)
        return error_new(scope->binder->arena, SQLSTATE_TOO_MANY_COLUMNS,
                         "target lists can have at most %d entries", MAX_SELECT_LIST_ITEMS);
    return NULL;
}

static Error *bind_keys(Scope *scope, const WindowSyntax *syntax, Window *window)
{
    EACH(item, syntax->order_by)
        TRY(bind_key(scope, item->value, item->direction, &window->ordering));
    Ordering partition = {0};
    EACH(value, syntax->partition)
        TRY(bind_key(scope, *value, (Direction){0}, &partition));
    EACH(key, partition)
        APPEND(scope->binder->arena, &window->partition, key->column);
    return NULL;
}

/* WINDOW-8 */
static Error *inherit(const Binder *binder, const WindowDefinition *base,
                      WindowDefinition *definition)
{
    const WindowSyntax *syntax = definition->syntax;
    Window *window = &definition->window;
    if (window->partition.count > 0)
        return FAIL_AT(binder, syntax->position, SQLSTATE_WINDOWING_ERROR,
                       "cannot override PARTITION BY clause of window \"%s\"", syntax->base);
    if (window->ordering.count > 0 && base->window.ordering.count > 0)
        return FAIL_AT(binder, syntax->position, SQLSTATE_WINDOWING_ERROR,
                       "cannot override ORDER BY clause of window \"%s\"", syntax->base);
    if (base->syntax->has_frame)
        return FAIL_AT(binder, syntax->position, SQLSTATE_WINDOWING_ERROR,
                       "cannot copy window \"%s\" because it has a frame clause", syntax->base);
    window->partition = base->window.partition;
    if (window->ordering.count == 0)
        window->ordering = base->window.ordering;
    return NULL;
}

/* WINDOW-6 */
static Error *coerce_distance(const Binder *binder, TypeId key, Term *offset)
{
    TypeId type = frame_offset_type(FRAME_RANGE, key);
    const char *key_name = type_name(type_is_array(key)    ? TYPE_ANYARRAY
                                     : key == TYPE_VARCHAR ? TYPE_TEXT
                                                           : key);
    const char *problem = "RANGE with offset PRECEDING/FOLLOWING is not supported for column type";
    if (type == TYPE_UNKNOWN)
        return FAIL_AT(binder, offset->position, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s %s", problem,
                       key_name);
    if (!can_coerce(term_type(*offset), type, CAST_IMPLICIT))
        return FAIL_AT(binder, offset->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "%s %s and offset type %s", problem, key_name,
                       type_name(term_type(*offset)));
    if (term_type(*offset) == TYPE_UNKNOWN && type == TYPE_BIGINT)
        TRY(coerce(binder, offset, key));
    return coerce(binder, offset, type);
}

static Error *bind_offset(Scope *scope, WindowDefinition *definition, FrameSide side)
{
    const Binder *binder = scope->binder;
    Frame *frame = &definition->frame;
    const char *unit = frame_unit_name(frame->unit);
    Term offset = {0};
    TRY(bind_clause(scope, arena_format(binder->arena, "window %s", unit),
                    definition->syntax->offsets[side], &offset));
    if (frame->unit == FRAME_RANGE) {
        uint32_t key = definition->window.ordering.items[0].column;
        TRY(coerce_distance(binder, scope->windowing.inputs.members.items[key]->type.id, &offset));
    } else {
        TRY(coerce_argument(binder, &offset, TYPE_BIGINT, unit));
    }
    if (expr_contains(offset.expr, EXPR_COLUMN))
        return FAIL_AT(binder, offset.position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                       "argument of %s must not contain variables", unit);
    if (offset.expr->volatility == VOLATILE)
        return error_at(offset.position,
                        error_unsupported(binder->arena, "a volatile offset of a frame"));
    frame->offsets[side] = windowing_add_input(scope, offset.expr);
    return NULL;
}

static Error *bind_frame(Scope *scope, WindowDefinition *definition)
{
    const WindowSyntax *syntax = definition->syntax;
    const Frame *frame = &syntax->frame;
    size_t key_count = definition->window.ordering.count;
    if (frame->unit == FRAME_RANGE && key_count != 1 &&
        (frame_has_offset(frame, FRAME_START) || frame_has_offset(frame, FRAME_END)))
        return FAIL_AT(
            scope->binder, syntax->position, SQLSTATE_WINDOWING_ERROR,
            "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column");
    if (frame->unit == FRAME_GROUPS && key_count == 0)
        return FAIL_AT(scope->binder, syntax->position, SQLSTATE_WINDOWING_ERROR,
                       "GROUPS mode requires an ORDER BY clause");

    definition->frame = *frame;
    for (FrameSide side = 0; side < FRAME_SIDE_COUNT; side++) {
        if (frame_has_offset(frame, side))
            TRY(bind_offset(scope, definition, side));
    }
    return NULL;
}

static Error *bind_definition(Scope *scope, WindowDefinition *definition)
{
    const WindowSyntax *syntax = definition->syntax;
    if (syntax->name && find_named(scope, syntax->name, definition))
        return FAIL_AT(scope->binder, syntax->position, SQLSTATE_WINDOWING_ERROR,
                       "window \"%s\" is already defined", syntax->name);
    const WindowDefinition *base =
        syntax->base ? find_named(scope, syntax->base, definition) : NULL;
    if (syntax->base && !base)
        return report_missing(scope, syntax, syntax->base);
    TRY(bind_keys(scope, syntax, &definition->window));
    if (base)
        TRY(inherit(scope->binder, base, definition));
    return bind_frame(scope, definition);
}

Error *bind_window_definitions(Scope *scope)
{
    scope->windowing.is_defining = true;
    EACH(definition, scope->windowing.definitions)
        TRY(bind_definition(scope, *definition));
    return NULL;
}

static int compare_keys(SortKey left, SortKey right)
{
    if (left.column != right.column)
        return THREE_WAY(left.column, right.column);
    return THREE_WAY(2 * left.descending + left.nulls_first,
                     2 * right.descending + right.nulls_first);
}

/*
 * WINDOW-10: alike partitions come together, and none comes last. A list of keys comes before its
 * prefixes, whose ties then stay in its order, as they do in PostgreSQL.
 */
static int compare_windows(const void *left_item, const void *right_item, void *context)
{
    (void)context;
    const Window *left = left_item;
    const Window *right = right_item;
    for (size_t i = 0; i < MIN(left->partition.count, right->partition.count); i++) {
        if (left->partition.items[i] != right->partition.items[i])
            return THREE_WAY(left->partition.items[i], right->partition.items[i]);
    }
    if (left->partition.count != right->partition.count)
        return THREE_WAY(right->partition.count, left->partition.count);
    for (size_t i = 0; i < MIN(left->ordering.count, right->ordering.count); i++) {
        int order = compare_keys(left->ordering.items[i], right->ordering.items[i]);
        if (order != 0)
            return order;
    }
    return THREE_WAY(right->ordering.count, left->ordering.count);
}

static ColumnId column_at(ColumnList columns, uint32_t position)
{
    ASSERT(position < columns.count);
    return columns.items[position];
}

static ColumnList columns_at(Arena *arena, IndexList positions, ColumnList columns)
{
    ColumnList chosen = LIST_COPY(arena, positions);
    EACH(column, chosen)
        *column = column_at(columns, *column);
    return chosen;
}

/* With the columns that hold the scope's inputs in place of their positions. */
static Window window_over(Arena *arena, const WindowDefinition *definition, ColumnList columns)
{
    Window window = definition->window;
    window.partition = columns_at(arena, window.partition, columns);
    window.ordering = LIST_COPY(arena, window.ordering);
    EACH(key, window.ordering)
        key->column = column_at(columns, key->column);

    Frame frame = definition->frame;
    for (FrameSide side = 0; side < FRAME_SIDE_COUNT; side++) {
        if (frame_has_offset(&frame, side))
            frame.offsets[side] = column_at(columns, frame.offsets[side]);
    }
    EACH(call, window.calls) {
        call->frame = frame;
        call->call.arguments = columns_at(arena, call->call.arguments, columns);
        if (call->call.has_filter)
            call->call.filter = column_at(columns, call->call.filter);
    }
    return window;
}

typedef LIST(Window) WindowList;

/* One for each distinct partition and ordering that has calls. */
static WindowList list_windows(const Scope *scope, ColumnList columns)
{
    Arena *arena = scope->binder->arena;
    WindowList all = {0};
    EACH(definition, scope->windowing.definitions) {
        if ((*definition)->window.calls.count > 0)
            APPEND(arena, &all, window_over(arena, *definition, columns));
    }
    SORT(arena, all, compare_windows, NULL);

    WindowList merged = {0};
    EACH(window, all) {
        if (merged.count == 0 || compare_windows(&LAST(merged), window, NULL) != 0) {
            APPEND(arena, &merged, *window);
            continue;
        }
        EACH(call, window->calls)
            APPEND(arena, &LAST(merged).calls, *call);
    }
    return merged;
}

const Relation *windowing_finish(Scope *scope, const Relation *input)
{
    Binder *binder = scope->binder;
    if (scope->windowing.call_count == 0)
        return input;
    Projection projection = {0};
    EACH(column, input->columns)
        projection_add(binder, &projection, binder_column(binder, *column), NULL);
    ColumnList columns = {0};
    EACH(expr, scope->windowing.inputs.members)
        APPEND(binder->arena, &columns, projection_add(binder, &projection, *expr, "argument"));
    input = projection_finish(binder, &projection, input);

    WindowList windows = list_windows(scope, columns);
    EACH(window, windows) {
        Relation shape = {.kind = RELATION_WINDOW, .input = input, .window = window};
        shape.columns = LIST_COPY(binder->arena, input->columns);
        EACH(call, window->calls)
            APPEND(binder->arena, &shape.columns, call->call.result);
        input = relation_new(binder, shape);
    }
    return input;
}
