#include "server/catalog/reference.h"

#include "base/map.h"
#include "base/span_list.h"
#include "dist/exec/columns.h"
#include "dist/exec/processors.h"
#include "dist/exec/violation.h"
#include "sql/catalog/keys.h"
#include "sql/expr/evaluate.h"

Reference reference_of(Transaction *transaction, const EvaluationContext *evaluation, Arena *arena,
                       const TableDescriptor *child, const Constraint *constraint,
                       const TableDescriptor *parent)
{
    Reference reference = {transaction, evaluation, constraint, child, .parent = parent};
    reference.child_columns = table_positions(arena, child, constraint->columns);
    reference.parent_columns = table_positions(arena, parent, constraint->referenced_columns);
    const IndexDescriptor *index = table_index_on(parent, reference.parent_columns);
    ASSERT(index);
    reference.parent_format = row_format_of(arena, parent, index);
    return reference;
}

static size_t count_nulls(const Batch *rows, IndexList columns, size_t row)
{
    size_t count = 0;
    EACH(column, columns)
        count += rows->columns[*column].nulls[row];
    return count;
}

static Bytes encode_key(Arena *arena, Bytes prefix, Ordering columns, const Batch *rows, size_t row)
{
    Buffer key = {.arena = arena};
    buffer_append(&key, prefix);
    row_encode_key_columns(&key, columns, rows, row);
    return buffer_bytes(&key);
}

Bytes reference_parent_key(const Reference *reference, Arena *arena, const Batch *parents,
                           size_t row)
{
    const RowFormat *format = &reference->parent_format;
    if (count_nulls(parents, reference->parent_columns, row) > 0)
        return (Bytes){0};
    return encode_key(arena, format->prefix, format->index->keys, parents, row);
}

/* FOREIGN-2: an implicit cast is part of the comparison, and any other must lose nothing. */
static const Expr *as_parent_type(const Reference *reference, Arena *arena, size_t pair)
{
    uint32_t position = reference->child_columns.items[pair];
    Type own = type_of(reference->child->columns.items[position].type.id);
    Type wanted =
        type_of(reference->parent->columns.items[reference->parent_columns.items[pair]].type.id);
    const Expr *value = expr_column(arena, own, position);
    if (types_are_comparable(own.id, wanted.id))
        return value;
    const Expr *cast = expr_cast(arena, value, wanted, false);
    if (cast_context(own.id, wanted.id) == CAST_IMPLICIT)
        return cast;
    Expr exact = {.kind = EXPR_CASE, .type = wanted};
    APPEND(arena, &exact.arguments,
           expr_compare(arena, COMPARE_EQUAL, expr_cast(arena, cast, own, false), value));
    APPEND(arena, &exact.arguments, cast);
    APPEND(arena, &exact.arguments, expr_constant(arena, wanted, NULL_VALUE));
    return expr_new(arena, exact);
}

/* The parents that the rows ask for, and their keys, with NULL data where no parent could be. */
static Error *wanted_parents(const Reference *reference, Arena *arena, const Batch *children,
                             Batch **parents, Bytes **keys)
{
    *parents = batch_of_fillers(arena, reference->parent->columns.count, children->row_count);
    for (size_t i = 0; i < reference->child_columns.count; i++)
        TRY(evaluate(&(Evaluator){.arena = arena, .context = reference->evaluation},
                     as_parent_type(reference, arena, i), children,
                     &(*parents)->columns[reference->parent_columns.items[i]]));
    *keys = NEW_ARRAY(arena, Bytes, children->row_count);
    for (size_t row = 0; row < children->row_count; row++) {
        Bytes key = reference_parent_key(reference, arena, *parents, row);
        (*keys)[row] = key.size <= MAX_KEY_BYTES ? key : (Bytes){0};
    }
    return NULL;
}

Error *reference_find_parents(const Reference *reference, Arena *arena, const Bytes *keys,
                              size_t count, bool **is_present)
{
    Map found = {.arena = arena};
    BytesList distinct = {0};
    for (size_t i = 0; i < count; i++) {
        if (keys[i].data && map_entry(&found, keys[i]) && found.entries.count > distinct.count)
            APPEND(arena, &distinct, keys[i]);
    }
    Bytes *values = NEW_ARRAY(arena, Bytes, distinct.count);
    for (size_t first = 0; first < distinct.count; first += READER_PAGE_ROWS)
        TRY(transaction_get(reference->transaction, arena, distinct.items + first,
                            MIN(distinct.count - first, READER_PAGE_ROWS), values + first));
    for (size_t i = 0; i < distinct.count; i++)
        found.entries.items[i].value = (void *)values[i].data;
    *is_present = NEW_ARRAY(arena, bool, count);
    for (size_t i = 0; i < count; i++)
        (*is_present)[i] = !keys[i].data || map_get(&found, keys[i]);
    return NULL;
}

/* One search for the rows that refer to some parents. */
typedef struct Search {
    const Reference *reference;
    Map parents; /* of a position in the batch of parents, by key */
    ChildVisitor *visit;
    void *context;
} Search;

static Error *visit_matches(const Search *search, Arena *arena, const Batch *rows)
{
    Bytes *keys = NULL;
    IndexList matches = {0};
    IndexList parents = {0};
    TRY(wanted_parents(search->reference, arena, rows, &(Batch *){0}, &keys));
    for (uint32_t row = 0; row < rows->row_count; row++) {
        const uint32_t *parent = keys[row].data ? map_get(&search->parents, keys[row]) : NULL;
        if (parent) {
            APPEND(arena, &matches, row);
            APPEND(arena, &parents, *parent);
        }
    }
    if (matches.count == 0)
        return NULL;
    return search->visit(search->context, arena,
                         batch_gather(arena, rows, (Selection){matches.items, matches.count}),
                         parents);
}

/* The index's first keys, as far as they are the foreign key's columns, but over the parent's. */
static Ordering leading_keys(const Reference *reference, Arena *arena, const IndexDescriptor *index)
{
    Ordering leading = {0};
    EACH(key, index->keys) {
        size_t pair = 0;
        while (pair < reference->child_columns.count &&
               reference->child_columns.items[pair] != key->column)
            pair++;
        if (pair == reference->child_columns.count ||
            as_parent_type(reference, arena, pair)->kind != EXPR_COLUMN)
            break;
        APPEND(arena, &leading,
               {reference->parent_columns.items[pair], key->descending, key->nulls_first});
    }
    return leading;
}

/* FOREIGN-7: the index that starts with most of the key's columns, or else all of the table. */
static const IndexDescriptor *choose_spans(const Reference *reference, Arena *arena,
                                           const Batch *parents, IndexList sought, SpanList *spans)
{
    const IndexDescriptor *best = table_primary_index(reference->child);
    Ordering columns = {0};
    EACH(index, reference->child->indexes) {
        Ordering leading = leading_keys(reference, arena, index);
        if (leading.count > columns.count) {
            best = index;
            columns = leading;
        }
    }
    Bytes prefix = index_span(arena, reference->child, best).start;
    Map starts = {.arena = arena};
    EACH(row, sought)
        map_entry(&starts, encode_key(arena, prefix, columns, parents, *row));
    EACH(start, starts.entries)
        APPEND(arena, spans, {start->key, bytes_prefix_end(arena, start->key)});
    span_list_sort(arena, *spans);
    return best;
}

static Error *decode_entries(Arena *arena, const TableDescriptor *table,
                             const IndexDescriptor *index, KeyValueList entries, const Batch **rows)
{
    Fetch fetch;
    IndexList columns = index_stored_columns(arena, table, index);
    TRY(fetch_from_spec(arena, fetch_spec_for(arena, table, index, columns), &fetch));
    TRY(fetch_rows(arena, &fetch, entries, rows));
    *rows = batch_spread(arena, *rows, columns, table->columns.count);
    return NULL;
}

static Error *read_whole_rows(const Reference *reference, Arena *arena,
                              const IndexDescriptor *index, KeyValueList entries,
                              const Batch **rows)
{
    const TableDescriptor *table = reference->child;
    const IndexDescriptor *primary = table_primary_index(table);
    TRY(decode_entries(arena, table, index, entries, rows));
    if (index == primary)
        return NULL;
    Bytes prefix = index_span(arena, table, primary).start;
    Bytes *values = NULL;
    for (size_t row = 0; row < entries.count; row++)
        entries.items[row].key = encode_key(arena, prefix, primary->keys, *rows, row);
    TRY(read_entries(reference->transaction, arena, entries, &values));
    for (size_t row = 0; row < entries.count; row++)
        entries.items[row].value = values[row];
    return decode_entries(arena, table, primary, entries, rows);
}

Error *reference_visit_children(const Reference *reference, Arena *arena, const Batch *parents,
                                IndexList sought, ChildVisitor *visit, void *context)
{
    if (sought.count == 0)
        return NULL;
    Search search = {reference, {.arena = arena}, visit, context};
    EACH(row, sought)
        map_put(&search.parents, reference_parent_key(reference, arena, parents, *row), row);
    SpanList spans = {0};
    const IndexDescriptor *index = choose_spans(reference, arena, parents, sought, &spans);
    Scan *scan = transaction_scan(reference->transaction, arena, spans);
    Arena *scratch = arena_create_child(arena);
    for (KeyValueList page;; arena_reset(scratch)) {
        const Batch *rows = NULL;
        TRY(scan_next_page(scan, scratch, READER_PAGE_ROWS, &page));
        if (page.count == 0)
            break;
        TRY(read_whole_rows(reference, scratch, index, page, &rows));
        TRY(visit_matches(&search, scratch, rows));
    }
    arena_destroy(scratch);
    return NULL;
}

static Error *report_orphan(const Reference *reference, Arena *arena, const Batch *children,
                            size_t row)
{
    Violation violation = violation_in(reference->child, reference->constraint->name);
    violation.values =
        count_nulls(children, reference->child_columns, row) > 0
            ? "MATCH FULL does not allow mixing of null and nonnull key values."
            : arena_format(arena, "%s is not present in table \"%s\".",
                           describe_key(arena, reference->evaluation, reference->child,
                                        reference->child_columns, children, row),
                           reference->parent->name);
    Error *error =
        error_new(arena, SQLSTATE_FOREIGN_KEY_VIOLATION,
                  "insert or update on table \"%s\" violates foreign key constraint \"%s\"",
                  reference->child->name, reference->constraint->name);
    return error_with_violation(arena, violation, error);
}

static Error *refuse_orphans(void *reference, Arena *arena, const Batch *children,
                             IndexList parents)
{
    (void)parents;
    return report_orphan(reference, arena, children, 0);
}

/* FOREIGN-3. An action may have changed or deleted an orphan since it was written. */
Error *reference_check_children(const Reference *reference, Arena *arena, const Batch *children)
{
    Batch *parents = NULL;
    Bytes *keys = NULL;
    bool *is_present = NULL;
    IndexList missing = {0};
    TRY(wanted_parents(reference, arena, children, &parents, &keys));
    TRY(reference_find_parents(reference, arena, keys, children->row_count, &is_present));
    for (uint32_t row = 0; row < children->row_count; row++) {
        size_t null_count = count_nulls(children, reference->child_columns, row);
        bool is_exempt = reference->constraint->matches_full
                             ? null_count == reference->child_columns.count
                             : null_count > 0;
        if (!is_exempt && !keys[row].data)
            return report_orphan(reference, arena, children, row);
        if (!is_present[row])
            APPEND(arena, &missing, row);
    }
    return reference_visit_children(reference, arena, parents, missing, refuse_orphans,
                                    (void *)reference);
}
