#include "dist/exec/candidates.h"

#include "dist/exec/columns.h"
#include "dist/exec/joiner.h"
#include "dist/exec/key_chains.h"
#include "dist/exec/partition.h"

enum {
    LONGEST_COPIED_CHAIN = 16,
    MOST_GATHERED_ROWS = 256,
};

/* Where a key's rows are on the tape of chains. */
typedef struct Stretch {
    uint64_t first;
    uint64_t count;
} Stretch;

typedef struct Search {
    const JoinPlan *plan;
    IndexList left_keys;
    Candidates *candidates;

    /* Of the partition that is being visited. */
    const Partition *partition;
    const Batch *right; /* no rows, if it does not fit */
    KeyChains chains;
    Stretch *stretches; /* by the first row of a chain; if it does not fit, just one */
    RowTable seen_keys; /* of the left side */

    /* Found, and yet to be given to the sorter. */
    Arena *found_arena;
    uint32_t rows[MOST_GATHERED_ROWS];
    Stretch found_stretches[MOST_GATHERED_ROWS];
    int64_t left_numbers[MOST_GATHERED_ROWS];
    size_t found_count;
} Search;

static Error *flush_found(Search *search)
{
    Arena *arena = search->found_arena;
    size_t count = search->found_count;
    arena_reset(arena);
    Batch *rows = batch_gather(arena, search->right, (Selection){search->rows, count});
    rows = batch_numbered(arena, batch_numbered(arena, rows, 0), 0);
    Vector *added = rows->columns + search->plan->types[RIGHT_SIDE].count;
    for (size_t i = 0; i < count; i++) {
        Stretch stretch = search->found_stretches[i];
        if (stretch.count > 0)
            vector_set(&added[RIGHT_NUMBER], i, (Value){.integer = (int64_t)stretch.first});
        added[CHAIN_LENGTH].integers[i] = (int64_t)stretch.count;
        added[LEFT_NUMBER].integers[i] = search->left_numbers[i];
    }
    search->found_count = 0;
    return row_sorter_add(search->candidates->sorted, rows);
}

/* Either a right row, or NULL_ROW and a stretch. */
static inline Error *add_found(Search *search, int64_t left_number, uint32_t row, Stretch stretch)
{
    size_t place = search->found_count++;
    search->rows[place] = row;
    search->found_stretches[place] = stretch;
    search->left_numbers[place] = left_number;
    return search->found_count == MOST_GATHERED_ROWS ? flush_found(search) : NULL;
}

static bool is_long(const KeyChains *chains, uint32_t row)
{
    for (size_t length = 0; row != NULL_ROW && length < LONGEST_COPIED_CHAIN; length++)
        row = chains->next[row];
    return row != NULL_ROW;
}

static Error *write_chain(Search *search, Arena *scratch, uint32_t first)
{
    Tape *tape = search->candidates->chains;
    IndexList rows = {0};
    for (uint32_t row = first; row != NULL_ROW; row = search->chains.next[row])
        APPEND(scratch, &rows, row);
    search->stretches[first] = (Stretch){tape->row_count, rows.count};
    return tape_write(tape,
                      batch_gather(scratch, search->right, (Selection){rows.items, rows.count}));
}

/* Copying a long chain for each left row would put all the pairs on the disk. */
static Error *add_chain(Search *search, Arena *scratch, int64_t left_number, uint32_t first)
{
    if (is_long(&search->chains, first)) {
        if (search->stretches[first].count == 0)
            TRY(write_chain(search, scratch, first));
        return add_found(search, left_number, NULL_ROW, search->stretches[first]);
    }
    for (uint32_t row = first; row != NULL_ROW; row = search->chains.next[row])
        TRY(add_found(search, left_number, row, (Stretch){0}));
    return NULL;
}

static Error *probe(void *context, Arena *scratch, const Batch *left)
{
    Search *search = context;
    const Batch *keys = batch_project(scratch, left, search->left_keys);
    const uint32_t *firsts = key_chains_find(&search->chains, scratch, keys);
    const int64_t *numbers = batch_numbers(left);
    bool only_marks = joiner_only_marks(search->plan);
    bool needs_one = joiner_needs_one_candidate(search->plan);
    for (size_t row = 0; row < left->row_count; row++) {
        uint32_t first = firsts[row];
        if (first == NULL_ROW || (only_marks && search->stretches[first].first == UINT64_MAX))
            continue;
        TRY(needs_one || search->chains.next[first] == NULL_ROW
                ? add_found(search, numbers[row], first, (Stretch){0})
                : add_chain(search, scratch, numbers[row], first));
        if (only_marks)
            search->stretches[first].first = UINT64_MAX;
    }
    return NULL;
}

/* Each left row with the partition's hash gets all of its right rows. */
static Error *probe_hot_key(void *context, Arena *scratch, const Batch *left)
{
    Search *search = context;
    const Batch *keys = batch_project(scratch, left, search->left_keys);
    const uint64_t *hashes = batch_hash_rows(scratch, left, search->left_keys);
    for (size_t row = 0; row < left->row_count; row++) {
        if (hashes[row] != search->partition->hash || joiner_key_has_null(keys, row))
            continue;
        if (joiner_only_marks(search->plan) &&
            row_table_add_new(&search->seen_keys, scratch, batch_slice(scratch, keys, row, 1))
                    .count == 0)
            continue;
        TRY(add_found(search, batch_numbers(left)[row], NULL_ROW, search->stretches[0]));
    }
    return NULL;
}

static Error *search_partition(void *context, const Partition *partition)
{
    Search *search = context;
    Arena *arena = partition->arena;
    Tape *right = partition->tapes[0];
    Tape *left = partition->tapes[1];
    if (left->row_count == 0)
        return NULL;
    search->partition = partition;
    if (partition->fits) {
        TRY(tape_load(right, arena, &search->right));
        search->chains = key_chains_create(arena, search->right, search->plan->keys[RIGHT_SIDE]);
        search->stretches = NEW_ARRAY(arena, Stretch, search->right->row_count);
        TRY(tape_visit(left, probe, search));
    } else {
        Tape *chains = search->candidates->chains;
        search->right = batch_create(arena, right->types, 0);
        search->seen_keys =
            row_table_create(arena, types_project(arena, left->types, search->left_keys));
        search->stretches = NEW(arena, Stretch);
        search->stretches[0] = (Stretch){chains->row_count, right->row_count};
        TRY(tape_visit(right, tape_copy_rows, chains));
        TRY(tape_visit(left, probe_hot_key, search));
    }
    return flush_found(search);
}

Error *candidates_find(const Processor *processor, Arena *arena, Tape *left_keys, Tape *right,
                       Candidates *candidates)
{
    TypeIdList types = types_with_number(arena, right->types);
    candidates->chains = tape_create(processor, arena, types);
    while (types.count < right->types.count + CANDIDATE_COLUMN_COUNT)
        types = types_with_number(arena, types);
    candidates->sorted = row_sorter_by_number(processor, arena, types);

    Search *search = NEW(arena, Search);
    search->plan = processor->plan;
    search->candidates = candidates;
    search->found_arena = arena_create_child(arena);
    for (uint32_t column = 0; column < left_keys->types.count; column++)
        APPEND(arena, &search->left_keys, column);
    return partition_tapes(&(Partitioning){
        .processor = processor,
        .arena = arena,
        .tape_count = SIDE_COUNT,
        .counted_tapes = 1,
        .row_overhead = KEY_CHAINS_ROW_BYTES + sizeof(Stretch),
        .tapes = {right, left_keys},
        .keys = {search->plan->keys[RIGHT_SIDE], search->left_keys},
        .visit = search_partition,
        .context = search,
    });
}
