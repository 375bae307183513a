#include "dist/exec/merge.h"

#include "sql/types/batch_assembly.h"

enum {
    MOST_OFFERED_ROWS = 256 /* few, so that a step stays in the cache */
};

/* The rows of a run's current block that have not been merged yet. */
typedef struct Head {
    TapeReader reader;
    const Batch *rows; /* NULL once the run has ended */
    size_t row;
    size_t end; /* of those that it offers to the current step */
} Head;

struct Merge {
    Ordering ordering;
    LIST(Head) heads; /* in the order of the runs */
    Arena *scratch;
};

Merge *merge_create(Arena *arena, TapeList runs, Ordering ordering)
{
    ASSERT(runs.count <= WIDEST_FAN);
    Merge *merge = NEW(arena, Merge);
    *merge = (Merge){.ordering = ordering, .scratch = arena_create_child(arena)};
    EACH(run, runs)
        APPEND(arena, &merge->heads, {.reader = tape_reader(*run, arena)});
    return merge;
}

/* Whether a row of one head comes after another's offer. Of ties, the later run's does. */
static bool is_past(const Merge *merge, const Head *head, size_t row, const Head *other)
{
    int order = batch_compare_rows(merge->ordering, head->rows, row, other->rows, other->end - 1);
    return order != 0 ? order > 0 : head > other;
}

/* Reads on where a block is used up, and finds the head whose offer ends first, or NULL. */
static Error *find_bound(Merge *merge, const Head **bound)
{
    *bound = NULL;
    EACH(head, merge->heads) {
        if (!head->rows || head->row == head->rows->row_count) {
            head->row = 0;
            TRY(tape_read(&head->reader, &head->rows));
        }
        head->end = head->rows ? MIN(head->row + MOST_OFFERED_ROWS, head->rows->row_count) : 0;
        if (head->rows && (!*bound || !is_past(merge, head, head->end - 1, *bound)))
            *bound = head;
    }
    return NULL;
}

static size_t first_row_past(const Merge *merge, const Head *head, const Head *bound)
{
    size_t low = head->row;
    if (low == head->end || is_past(merge, head, low, bound))
        return low;
    EACH(key, merge->ordering)
        vector_prefetch(&head->rows->columns[key->column], low, head->end - low);
    for (size_t high = head->end; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (is_past(merge, head, middle, bound))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* No run's later rows come before the end of its offer, so all up to the first end are here. */
Error *merge_next(Merge *merge, const Batch **batch)
{
    Arena *arena = merge->scratch;
    arena_reset(arena);
    *batch = NULL;
    const Head *bound = NULL;
    TRY(find_bound(merge, &bound));
    if (!bound)
        return NULL;

    const Batch *shares[WIDEST_FAN];
    size_t share_count = 0;
    EACH(head, merge->heads) {
        size_t end = first_row_past(merge, head, bound);
        if (end > head->row)
            shares[share_count++] = batch_slice(arena, head->rows, head->row, end - head->row);
        head->row = end;
    }
    *batch = batch_end_to_end(arena, shares, share_count);
    if (share_count > 1)
        *batch = batch_gather(arena, *batch, batch_sort(arena, *batch, merge->ordering));
    return NULL;
}
