#include "dist/exec/candidates.h"

#include "dist/exec/columns.h"
#include "dist/exec/joiner.h"
#include "dist/exec/key_chains.h"
#include "dist/exec/partition.h"

enum {
    LONGEST_COPIED_CHAIN = 16,
    MOST_GATHERED_ROWS = 1024,
};

/* Where a key's rows are on the tape of chains. */
typedef struct Stretch {
    uint64_t first;
    uint64_t count;
} Stretch;

typedef LIST(Stretch) StretchList;

typedef struct Search {
    const JoinPlan *plan;
    IndexList left_keys;
    IndexList paired;
    Candidates *candidates;

    /* Of the partition that is being visited. */
    const Partition *partition;
    Stretch whole;      /* if it does not fit: all its right rows, */
    RowTable seen_keys; /* and the left keys so far */
    const Batch *right; /* if it fits */
    KeyChains chains;
    bool *is_marked;    /* these two are by the first row of a chain; */
    Stretch *stretches; /* NULL until one is long */

    /* Found, and yet to be given to the sorters. */
    Arena *found_arena;
    uint32_t rows[MOST_GATHERED_ROWS];
    int64_t left_numbers[MOST_GATHERED_ROWS];
    size_t pair_count;
    IndexList stretch_owners; /* among the left rows that are being probed with */
    StretchList found_stretches;
} Search;

static Error *flush_pairs(Search *search)
{
    Arena *arena = search->found_arena;
    size_t count = search->pair_count;
    search->pair_count = 0;
    arena_reset(arena);
    const Batch *rows = batch_gather(arena, batch_project(arena, search->right, search->paired),
                                     (Selection){search->rows, count});
    return row_sorter_add(search->candidates->pairs,
                          batch_with_number(arena, rows, search->left_numbers));
}

static inline Error *add_pair(Search *search, int64_t left_number, uint32_t row)
{
    size_t place = search->pair_count++;
    search->rows[place] = row;
    search->left_numbers[place] = left_number;
    return search->pair_count == MOST_GATHERED_ROWS ? flush_pairs(search) : NULL;
}

static Error *flush_stretches(Search *search, Arena *scratch, const Batch *left)
{
    Selection owners = {search->stretch_owners.items, search->stretch_owners.count};
    if (owners.count == 0)
        return NULL;
    Batch *extents = batch_of_unset_columns(scratch, STRETCH_KEYS, owners.count);
    for (size_t i = 0; i < STRETCH_KEYS; i++)
        extents->columns[i] = vector_create(scratch, TYPE_BIGINT, owners.count);
    for (size_t i = 0; i < owners.count; i++) {
        Stretch stretch = search->found_stretches.items[i];
        extents->columns[STRETCH_FIRST].integers[i] = (int64_t)stretch.first;
        extents->columns[STRETCH_LENGTH].integers[i] = (int64_t)stretch.count;
    }
    search->stretch_owners = (IndexList){0};
    search->found_stretches = (StretchList){0};
    return row_sorter_add(
        search->candidates->stretches,
        batch_side_by_side(scratch, extents, batch_gather(scratch, left, owners)));
}

static void add_stretch(Search *search, Arena *scratch, uint32_t left_row, Stretch stretch)
{
    APPEND(scratch, &search->stretch_owners, left_row);
    APPEND(scratch, &search->found_stretches, stretch);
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
static Error *add_chain(Search *search, Arena *scratch, const Batch *left, uint32_t left_row,
                        uint32_t first)
{
    if (is_long(&search->chains, first)) {
        if (!search->stretches)
            search->stretches =
                NEW_ARRAY(search->partition->arena, Stretch, search->right->row_count);
        if (search->stretches[first].count == 0)
            TRY(write_chain(search, scratch, first));
        add_stretch(search, scratch, left_row, search->stretches[first]);
        return NULL;
    }
    for (uint32_t row = first; row != NULL_ROW; row = search->chains.next[row])
        TRY(add_pair(search, batch_numbers(left)[left_row], row));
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
    for (uint32_t row = 0; row < left->row_count; row++) {
        uint32_t first = firsts[row];
        if (first == NULL_ROW || (only_marks && search->is_marked[first]))
            continue;
        TRY(needs_one || search->chains.next[first] == NULL_ROW
                ? add_pair(search, numbers[row], first)
                : add_chain(search, scratch, left, row, first));
        if (only_marks)
            search->is_marked[first] = true;
    }
    return flush_stretches(search, scratch, left);
}

/* Each left row with the partition's hash gets all of its right rows. */
static Error *probe_hot_key(void *context, Arena *scratch, const Batch *left)
{
    Search *search = context;
    const Batch *keys = batch_project(scratch, left, search->left_keys);
    const uint64_t *hashes = batch_hash_rows(scratch, left, search->left_keys);
    for (uint32_t row = 0; row < left->row_count; row++) {
        if (hashes[row] != search->partition->hash || joiner_key_has_null(keys, row))
            continue;
        if (joiner_only_marks(search->plan) &&
            row_table_add_new(&search->seen_keys, scratch, batch_slice(scratch, keys, row, 1))
                    .count == 0)
            continue;
        add_stretch(search, scratch, row, search->whole);
    }
    return flush_stretches(search, scratch, left);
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
        search->is_marked = NEW_ARRAY(arena, bool, search->right->row_count);
        search->stretches = NULL;
        TRY(tape_visit(left, probe, search));
        TRY(flush_pairs(search));
    } else {
        Tape *chains = search->candidates->chains;
        search->seen_keys =
            row_table_create(arena, types_project(arena, left->types, search->left_keys));
        search->whole = (Stretch){chains->row_count, right->row_count};
        TRY(tape_visit(right, tape_copy_rows, chains));
        TRY(tape_visit(left, probe_hot_key, search));
    }
    return NULL;
}

Error *candidates_find(const Processor *processor, Arena *arena, Dealer *left_keys, Dealer *right,
                       IndexList paired, Candidates *candidates)
{
    TypeIdList stretch_types = {0};
    while (stretch_types.count < STRETCH_KEYS)
        APPEND(arena, &stretch_types, TYPE_BIGINT);
    EACH(type, left_keys->part_types)
        APPEND(arena, &stretch_types, *type);
    TypeIdList pair_types =
        types_with_number(arena, types_project(arena, right->part_types, paired));
    candidates->pairs = row_sorter_by_number(processor, arena, pair_types);
    candidates->stretches = row_sorter_by_number(processor, arena, stretch_types);
    candidates->chains = tape_create(processor, arena, right->part_types);

    Search *search = NEW(arena, Search);
    search->plan = processor->plan;
    search->left_keys = left_keys->options.keys;
    search->paired = paired;
    search->candidates = candidates;
    search->found_arena = arena_create_child(arena);
    return visit_partitions(&(Partitioning){
        .processor = processor,
        .arena = arena,
        .dealers = {right, left_keys},
        .dealer_count = SIDE_COUNT,
        .kept_dealers = 1,
        .counted_dealers = 1,
        .row_overhead = KEY_CHAINS_ROW_BYTES + sizeof(Stretch),
        .visit = search_partition,
        .context = search,
    });
}
