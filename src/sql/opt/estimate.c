#include "sql/opt/estimate.h"

#include "sql/opt/conjunct.h"
#include "sql/opt/date_parts.h"
#include "sql/opt/histogram.h"
#include "sql/opt/restriction.h"

#define MAX_ROWS 1e18
#define DEFAULT_TABLE_ROWS 1000.0
#define DEFAULT_DISTINCT_COUNT 100.0
#define BOUND_SELECTIVITY (1.0 / 3)
#define NULL_SELECTIVITY 0.1
#define UNKNOWN_SELECTIVITY 0.25

/* Longer lists are taken as independent, so that no two of their conjuncts need be compared. */
enum {
    MAX_RELATED_CONJUNCTS = 64
};

/* OPT-3: the nearest, without libm. No product of two overflows, and costs add up exactly. */
double estimate_whole(double count)
{
    if (count >= MAX_ROWS)
        return MAX_ROWS;
    return count < 1 ? 1 : (double)((uint64_t)(2 * count + 1) >> 1U);
}

static Bytes key_of(const TableDescriptor *table)
{
    return (Bytes){(const uint8_t *)&table->id, sizeof table->id};
}

void estimate_read_statistics(Memo *memo, const TableDescriptor *table)
{
    size_t known_count = memo->statistics.entries.count;
    MapEntry *entry = map_entry(&memo->statistics, key_of(table));
    StatisticsSource source = memo->statistics_source;
    if (memo->statistics.entries.count == known_count || !source.find || memo->failure)
        return;
    const TableStatistics *statistics = NULL;
    memo->failure = source.find(source.context, memo->arena, table->id, &statistics);
    entry->value = (void *)statistics;
}

double estimate_table_rows(const Memo *memo, const TableDescriptor *table)
{
    const TableStatistics *statistics = map_get(&memo->statistics, key_of(table));
    return statistics ? (double)statistics->row_count : DEFAULT_TABLE_ROWS;
}

static double stored_distinct(const Memo *memo, ColumnId column)
{
    const ColumnFacts *facts = &memo->facts.items[column];
    EACH(index, facts->table->indexes) {
        if (index->is_unique && index->keys.count == 1 &&
            index->keys.items[0].column == facts->position)
            return estimate_table_rows(memo, facts->table);
    }
    const ColumnStatistics *statistics = memo->facts.items[column].statistics;
    return statistics ? (double)statistics->distinct_count : DEFAULT_DISTINCT_COUNT;
}

/* The first group to make a column speaks for it; later ones are filtered forms of that one. */
void estimate_record_distinct(Memo *memo, ColumnId column, double count)
{
    if (memo->facts.items[column].distinct_count == 0)
        memo->facts.items[column].distinct_count = estimate_whole(count);
}

void estimate_table_columns(Memo *memo, const TableDescriptor *table, ColumnList ids)
{
    const TableStatistics *statistics = map_get(&memo->statistics, key_of(table));
    for (uint32_t i = 0; i < ids.count && !memo->facts.items[ids.items[i]].table; i++) {
        ColumnFacts *facts = &memo->facts.items[ids.items[i]];
        facts->table = table;
        facts->position = i;
        facts->statistics = statistics_of_column(statistics, table->columns.items[i].id);
        facts->first_of_scan = ids.items[0];
        estimate_record_distinct(memo, ids.items[i], stored_distinct(memo, ids.items[i]));
    }
}

double estimate_distinct(const Memo *memo, ColumnId column)
{
    return MAX(memo->facts.items[column].distinct_count, 1);
}

/* As if the columns varied independently. An outer value is constant while a subquery runs. */
double estimate_expression_distinct(const Memo *memo, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return estimate_distinct(memo, expr->index);
    double count = 1;
    EACH(argument, expr->arguments)
        count = estimate_whole(count * estimate_expression_distinct(memo, *argument));
    double most = date_part_most_values(memo, expr);
    return most > 0 ? MIN(count, estimate_whole(most)) : count;
}

double estimate_distinct_in(const Memo *memo, const Group *group, const Expr *expr)
{
    double count = estimate_expression_distinct(memo, expr);
    if (expr->kind != EXPR_COLUMN || !bitset_contains(group->restricted, expr->index))
        return count;
    ConjunctList known = restriction_of(memo, group, expr->index).conjuncts;
    return estimate_whole(count * estimate_conjuncts(memo, known));
}

double estimate_ranges(const Memo *memo, ColumnId column, const Expr *condition)
{
    KeyRanges ranges = key_ranges_allowed(memo->arena, condition, (SortKey){.column = column});
    const ColumnStatistics *statistics = memo->facts.items[column].statistics;
    if (statistics)
        return histogram_share(statistics,
                               estimate_table_rows(memo, memo->facts.items[column].table), ranges);
    double share = 0;
    EACH(range, ranges) {
        double from_start = range->start.is_stated ? BOUND_SELECTIVITY : 1;
        double from_end = range->end.is_stated ? BOUND_SELECTIVITY : 1;
        share += key_range_is_point(*range) ? 1 / estimate_distinct(memo, column)
                                            : from_start * from_end;
    }
    return MIN(share, 1);
}

static double comparison_selectivity(const Memo *memo, const Expr *comparison)
{
    double left = estimate_expression_distinct(memo, comparison->arguments.items[0]);
    double right = estimate_expression_distinct(memo, comparison->arguments.items[1]);
    double equal = 1 / MAX(left, right);
    switch (comparison->comparison) {
    case COMPARE_EQUAL:
    case COMPARE_NOT_DISTINCT:
        return equal;
    case COMPARE_NOT_EQUAL:
    case COMPARE_DISTINCT:
        return 1 - equal;
    default:
        return BOUND_SELECTIVITY;
    }
}

static double membership_selectivity(const Memo *memo, const Expr *in)
{
    double item_count = (double)(in->arguments.count - 1);
    double share = item_count / estimate_expression_distinct(memo, in->arguments.items[0]);
    return MIN(share, 1);
}

/* The share of rows for which all the operands are true, or else for which none is. */
static double unanimous_share(const Memo *memo, ExprList operands, bool truth)
{
    double share = 1;
    EACH(operand, operands) {
        double selectivity = estimate_selectivity(memo, *operand);
        share *= truth ? selectivity : 1 - selectivity;
    }
    return share;
}

/* The column with statistics that a test compares with constants, or BITSET_END. */
static ColumnId column_with_histogram(const Memo *memo, const Expr *test)
{
    EACH(each, test->arguments) {
        const Expr *operand = (*each)->kind == EXPR_CAST ? (*each)->arguments.items[0] : *each;
        if (operand->kind != EXPR_COLUMN)
            continue;
        SortKey key = {.column = operand->index};
        bool is_range = test->size <= MAX_KEY_RANGES &&
                        (key_ranges_are_exact(test, key) || like_prefix(test, key).size > 0);
        return is_range && memo->facts.items[key.column].statistics ? key.column : BITSET_END;
    }
    return BITSET_END;
}

/* OPT-2 */
double estimate_selectivity(const Memo *memo, const Expr *condition)
{
    ColumnId column = column_with_histogram(memo, condition);
    if (column != BITSET_END)
        return estimate_ranges(memo, column, condition);
    switch (condition->kind) {
    case EXPR_COMPARE:
        return comparison_selectivity(memo, condition);
    case EXPR_IN:
        return membership_selectivity(memo, condition);
    case EXPR_IS_NULL:
        return NULL_SELECTIVITY;
    case EXPR_AND:
        return unanimous_share(memo, condition->arguments, true);
    case EXPR_OR:
        return 1 - unanimous_share(memo, condition->arguments, false);
    case EXPR_NOT:
        return unanimous_share(memo, condition->arguments, false);
    default:
        return UNKNOWN_SELECTIVITY;
    }
}

/* OPT-70: the ranges of one column are far from independent, so they are looked up together. */
double estimate_conjuncts(const Memo *memo, ConjunctList conjuncts)
{
    bool relates = conjuncts.count > 1 && conjuncts.count <= MAX_RELATED_CONJUNCTS;
    double share = 1;
    EACH(conjunct, conjuncts) {
        ColumnId column = bitset_next((*conjunct)->columns, 0);
        ConjunctList related = {0};
        if (relates && (*conjunct)->is_range && memo->facts.items[column].statistics)
            restriction_collect(memo->arena, conjuncts, column, &related);
        if (related.count <= 1)
            share *= (*conjunct)->selectivity;
        else if (related.items[0] == *conjunct)
            share *= estimate_ranges(memo, column, conjuncts_condition(memo->arena, related));
    }
    return share;
}

/* Equalities between the same two mentions of tables. */
typedef struct Link {
    const ColumnFacts *ends[SIDE_COUNT];
    double share;
    size_t equality_count;
} Link;

typedef LIST(Link) LinkList;

/* The link that an equality is part of, or NULL if it is not between columns of tables. */
static Link *link_of(const Memo *memo, LinkList *links, Equality equality)
{
    Link wanted = {.share = 1};
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        const Expr *operand = equality.sides[side];
        if (operand->kind != EXPR_COLUMN || !memo->facts.items[operand->index].table)
            return NULL;
        wanted.ends[side] = &memo->facts.items[operand->index];
    }
    EACH(link, *links) {
        if (link->ends[LEFT_SIDE]->first_of_scan == wanted.ends[LEFT_SIDE]->first_of_scan &&
            link->ends[RIGHT_SIDE]->first_of_scan == wanted.ends[RIGHT_SIDE]->first_of_scan)
            return link;
    }
    APPEND(memo->arena, links, wanted);
    return &LAST(*links);
}

/* OPT-71: several equalities are taken to be one composite key, of the smaller table. */
static double link_share(const Memo *memo, const Link *link)
{
    double rows = MIN(estimate_table_rows(memo, link->ends[LEFT_SIDE]->table),
                      estimate_table_rows(memo, link->ends[RIGHT_SIDE]->table));
    return link->equality_count > 1 ? MAX(link->share, 1 / MAX(rows, 1)) : link->share;
}

double estimate_pairs(const Memo *memo, const Group *left, const Group *right,
                      ConjunctList conjuncts)
{
    double share = 1;
    LinkList links = {0};
    bool relates = conjuncts.count > 1 && conjuncts.count <= MAX_RELATED_CONJUNCTS;
    EACH(conjunct, conjuncts) {
        Equality equality;
        if (!conjunct_equates(*conjunct, left, right, &equality)) {
            share *= (*conjunct)->selectivity;
            continue;
        }
        double left_count = estimate_distinct_in(memo, left, equality.sides[LEFT_SIDE]);
        double right_count = estimate_distinct_in(memo, right, equality.sides[RIGHT_SIDE]);
        Link *link = relates ? link_of(memo, &links, equality) : NULL;
        *(link ? &link->share : &share) /= MAX(left_count, right_count);
        if (link)
            link->equality_count++;
    }
    EACH(link, links)
        share *= link_share(memo, link);
    return share;
}

double estimate_chunk_rows(const Memo *memo, const Group *group, Ordering keys)
{
    double rows = group->rows;
    EACH(key, keys)
        rows /= estimate_distinct_in(memo, group, memo_column_expr(memo, key->column));
    return estimate_whole(rows);
}
