#include "sql/bind/binder.h"

#include <string.h>

Requirement *binder_require(Binder *binder, const Object *object, Privilege privilege)
{
    Requirement *requirement = NEW(binder->arena, Requirement);
    *requirement = (Requirement){binder->lookup->identity->role, object, privilege, true};
    APPEND(binder->arena, &binder->requirements, requirement);
    return requirement;
}

ColumnId binder_add_column(Binder *binder, const char *qualifier, const char *name, Type type)
{
    ColumnInfoList *columns = &binder->query->columns;
    ASSERT(type.id != TYPE_UNKNOWN);
    APPEND(binder->arena, columns, {.name = name, .qualifier = qualifier, .type = type});
    return (ColumnId)columns->count - 1;
}

void binder_add_output_origin(const Binder *binder, const Expr *output)
{
    BoundQuery *query = binder->query;
    ColumnOrigin origin = {0};
    if (output->kind == EXPR_COLUMN)
        origin = query->columns.items[output->index].origin;
    APPEND(binder->arena, &query->output_origins, origin);
}

const Expr *binder_column(const Binder *binder, ColumnId column)
{
    return expr_column(binder->arena, binder->query->columns.items[column].type, column);
}

Error *binder_check_column_count(const Binder *binder)
{
    if (binder->query->columns.count <= MAX_STATEMENT_COLUMNS)
        return NULL;
    return error_new(binder->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                     "a statement can involve at most %d columns", MAX_STATEMENT_COLUMNS);
}

/* BIND-31 */
Error *binder_check_expansion(const Binder *binder, const Expr *expr)
{
    if (expr->size <= binder->remaining_expansion && expr->depth <= EXPR_MAX_DEPTH)
        return NULL;
    return error_new(binder->arena, SQLSTATE_STATEMENT_TOO_COMPLEX,
                     "expression is too complex once BETWEEN, IN, CASE and NULLIF are written out");
}

Error *binder_charge_expansion(Binder *binder, const Expr *expr)
{
    TRY(binder_check_expansion(binder, expr));
    binder->remaining_expansion -= expr->size;
    binder->volatile_count += expr->volatility == VOLATILE;
    return NULL;
}

ExprList binder_pair(const Binder *binder, const Expr *first, const Expr *second)
{
    const Expr *pair[] = {first, second};
    return (ExprList){.items = arena_copy(binder->arena, pair, sizeof pair), .count = 2};
}

ExprList term_expressions(const Binder *binder, TermList terms)
{
    const Expr **expressions = NEW_ARRAY(binder->arena, const Expr *, terms.count);
    for (size_t i = 0; i < terms.count; i++)
        expressions[i] = terms.items[i].expr;
    return (ExprList){.items = expressions, .count = terms.count};
}

const Relation *relation_new(const Binder *binder, Relation shape)
{
    return arena_copy(binder->arena, &shape, sizeof shape);
}

const Relation *relation_filter(const Binder *binder, const Relation *input, const Expr *condition)
{
    if (!condition)
        return input;
    return relation_new(binder, (Relation){.kind = RELATION_FILTER,
                                           .columns = input->columns,
                                           .input = input,
                                           .condition = condition});
}

static Bytes bytes_of_hash(const uint64_t *hash)
{
    return (Bytes){(const uint8_t *)hash, sizeof *hash};
}

/* Members are filed under their hash, or the next free one. Leaves `*hash` where it stopped. */
static const uint32_t *probe(const ExprSet *set, const Expr *expr, uint64_t *hash)
{
    for (*hash = expr_hash(expr);; (*hash)++) {
        const uint32_t *position = map_get(&set->positions, bytes_of_hash(hash));
        if (!position)
            return NULL;
        ASSERT(*position < set->members.count);
        if (expr_equal(set->members.items[*position], expr))
            return position;
    }
}

bool expr_set_find(const ExprSet *set, const Expr *expr, uint32_t *position)
{
    uint64_t hash = 0;
    const uint32_t *found = probe(set, expr, &hash);
    if (found)
        *position = *found;
    return found != NULL;
}

uint32_t expr_set_add(Arena *arena, ExprSet *set, const Expr *expr)
{
    uint64_t hash = 0;
    const uint32_t *found = probe(set, expr, &hash);
    if (found)
        return *found;
    uint32_t position = (uint32_t)set->members.count;
    APPEND(arena, &set->members, expr);
    set->positions.arena = arena;
    map_put(&set->positions, bytes_of_hash(&hash), arena_copy(arena, &position, sizeof position));
    return position;
}

ColumnId projection_add(Binder *binder, Projection *projection, const Expr *expr, const char *name)
{
    uint32_t position = expr_set_add(binder->arena, &projection->expressions, expr);
    if (position == projection->columns.count)
        APPEND(binder->arena, &projection->columns,
               expr->kind == EXPR_COLUMN ? expr->index
                                         : binder_add_column(binder, NULL, name, expr->type));
    return projection->columns.items[position];
}

static const Relation *project_if_needed(const Binder *binder, const Relation *input,
                                         ExprList expressions, ColumnList columns)
{
    if (columns.count == input->columns.count &&
        (columns.count == 0 ||
         memcmp(columns.items, input->columns.items, columns.count * sizeof(ColumnId)) == 0))
        return input;
    return relation_new(binder, (Relation){.kind = RELATION_PROJECT,
                                           .columns = columns,
                                           .input = input,
                                           .expressions = expressions});
}

const Relation *projection_finish(const Binder *binder, const Projection *projection,
                                  const Relation *input)
{
    return project_if_needed(binder, input, projection->expressions.members, projection->columns);
}

const Relation *relation_project(Binder *binder, const Relation *input, ExprList expressions,
                                 TextList names)
{
    ExprSet passed = {0};
    ColumnList columns = {0};
    for (size_t i = 0; i < expressions.count; i++) {
        const Expr *expr = expressions.items[i];
        size_t passed_count = passed.members.count;
        bool passes =
            expr->kind == EXPR_COLUMN && expr_set_add(binder->arena, &passed, expr) == passed_count;
        APPEND(binder->arena, &columns,
               passes ? expr->index : binder_add_column(binder, NULL, names.items[i], expr->type));
    }
    return project_if_needed(binder, input, expressions, columns);
}

void ordering_add_key(Arena *arena, Ordering *ordering, SortKey key)
{
    EACH(earlier, *ordering)
        if (earlier->column == key.column)
            return;
    APPEND(arena, ordering, key);
}
