#include "dist/exec/insertion.h"

#include "dist/exec/backlog.h"
#include "dist/exec/first_fault.h"
#include "dist/exec/row_check.h"

enum {
    MANY_ROWS = 1024 /* in a first batch, which then is likely not the last */
};

/* An index, and whether its keys have come in order. */
typedef struct Target {
    RowFormat format;
    bool may_conflict;
    bool is_scattered;
    Buffer last_key;
} Target;

struct Insertion {
    WriteContext context;
    Runtime *runtime;
    Arena *arena;
    MemorySettings memory;
    const TableDescriptor *table;
    LIST(Target) targets;
    uint64_t row_count;

    Backlog *backlog; /* NULL until an entry is held back */
    bool may_hold_duplicate;

    FirstFault fault;
    uint64_t bad_label; /* once that is known to be the first of all */
};

/* The entries of a batch, with their origins. */
typedef struct Parted {
    KeyValueList due;
    KeyValueList held;
} Parted;

Insertion *insertion_start(WriteContext context, Runtime *runtime, Arena *arena,
                           MemorySettings memory, const TableDescriptor *table)
{
    Insertion *insertion = NEW(arena, Insertion);
    *insertion =
        (Insertion){context, runtime, arena, memory, table, .fault.duplicate_key.arena = arena};
    IndexDescriptorList indexes = table_written_indexes(arena, table);
    EACH(index, indexes)
        APPEND(arena, &insertion->targets,
               {row_format_of(arena, table, index), index_may_conflict(table, index),
                .last_key.arena = arena});
    return insertion;
}

/* An EntryWriter of entries with their origins. */
static Error *write_entries(void *context, Arena *scratch, KeyValueList entries)
{
    Insertion *insertion = context;
    EntriesToWrite new = {0};
    EACH(entry, entries) {
        Bytes value = {entry->value.data, entry->value.size - sizeof(Origin)};
        bool may_conflict = insertion->targets.items[origin_after(value).position].may_conflict;
        KeyValueList *list = may_conflict ? &new.checked : &new.unchecked;
        APPEND(scratch, list, {entry->key, value});
    }
    return write_noting_duplicates(insertion->context.transaction, scratch, new, &insertion->fault);
}

/* EXEC-93. Once true it stays so, which puts the earliest row with a key in the index first. */
static bool is_scattered(Target *target, Bytes key)
{
    target->is_scattered =
        target->is_scattered || bytes_compare(key, buffer_bytes(&target->last_key)) < 0;
    if (!target->is_scattered) {
        target->last_key.size = 0;
        buffer_append(&target->last_key, key);
    }
    return target->is_scattered;
}

static Error *add_entry(Insertion *insertion, Buffer *scratch, const Batch *rows, size_t row,
                        Origin origin, Parted *entries)
{
    Target *target = &insertion->targets.items[origin.position];
    scratch->size = 0;
    TRY(row_encode_key(scratch, &target->format, rows, row));
    size_t key_size = scratch->size;
    row_encode_value(scratch, &target->format, rows, row);
    buffer_append(scratch, (Bytes){(const uint8_t *)&origin, sizeof origin});
    const uint8_t *copy = arena_copy(scratch->arena, scratch->data, scratch->size);
    KeyValue entry = {{copy, key_size}, {copy + key_size, scratch->size - key_size}};

    bool is_large = insertion->row_count > 0 || rows->row_count >= MANY_ROWS;
    bool is_held = is_large && is_scattered(target, entry.key);
    insertion->may_hold_duplicate |= is_held && target->may_conflict;
    KeyValueList *list = is_held ? &entries->held : &entries->due;
    APPEND(scratch->arena, list, entry);
    return NULL;
}

static Error *refuse(Insertion *insertion, Origin origin, Error *error)
{
    first_fault_note(&insertion->fault, origin, (Bytes){0});
    return error;
}

/* Stops at the first row that is at fault by itself, and notes that. */
static Error *add_entries(Insertion *insertion, Arena *arena, const Batch *rows,
                          const uint64_t *labels, Parted *entries)
{
    size_t sound_count = 0;
    Error *fault =
        rows_check(arena, insertion->context.evaluation, insertion->table, rows, &sound_count);
    Buffer scratch = {.arena = arena};
    for (size_t row = 0; row < rows->row_count; row++) {
        Origin origin = {.label = labels ? labels[row] : insertion->row_count + row + 1};
        if (row == sound_count)
            return refuse(insertion, origin, fault);
        for (; origin.position < insertion->targets.count; origin.position++) {
            Error *too_long = add_entry(insertion, &scratch, rows, row, origin, entries);
            if (too_long)
                return refuse(insertion, origin, too_long);
        }
    }
    return NULL;
}

static Error *hold_back(Insertion *insertion, Arena *arena, KeyValueList entries)
{
    if (entries.count > 0 && !insertion->backlog)
        insertion->backlog =
            backlog_create(insertion->runtime, insertion->arena, insertion->memory);
    if (!insertion->backlog)
        return NULL;
    TRY(backlog_add(insertion->backlog, arena, entries));
    BacklogSize size = backlog_size(insertion->backlog);
    return transaction_check_room(insertion->context.transaction, arena, size.count,
                                  size.bytes - size.count * sizeof(Origin));
}

/* `refusal` stands unless the first fault is a duplicate. */
static Error *report_first_fault(Insertion *insertion, Arena *arena, Error *refusal)
{
    insertion->bad_label = insertion->fault.origin.label;
    Error *duplicate = first_fault_duplicate_error(&insertion->fault, arena,
                                                   insertion->context.evaluation, insertion->table);
    return duplicate ? duplicate : refusal;
}

static bool is_out_of_room(const Error *error)
{
    return error_is(error, SQLSTATE_PROGRAM_LIMIT_EXCEEDED);
}

/* ROW-9, ROW-10: the rows before a faulty one are written too, in case one is a duplicate. */
static Error *add_rows(Insertion *insertion, Arena *arena, const Batch *rows,
                       const uint64_t *labels)
{
    if (table_has_hidden_key(insertion->table))
        TRY(table_add_hidden_keys(insertion->context.transaction, arena, insertion->table, &rows));
    Parted entries = {0};
    Error *refusal = add_entries(insertion, arena, rows, labels, &entries);
    insertion->row_count += rows->row_count;
    Error *error = write_entries(insertion, arena, entries.due);
    error = error ? error : hold_back(insertion, arena, entries.held);
    if (!error && insertion->fault.origin.label == 0)
        return write_log_add(insertion->context.log, insertion->table, (Changed){.new = rows});

    /* Even a transaction that is too large has room for nearly all that is held. */
    if (insertion->backlog && insertion->may_hold_duplicate && (!error || is_out_of_room(error))) {
        Error *later = backlog_drain(insertion->backlog, arena, write_entries, insertion);
        error = later ? later : error;
    }
    if (error && !is_out_of_room(error))
        return error;
    return report_first_fault(insertion, arena, refusal ? refusal : error);
}

Error *insertion_add_rows(Insertion *insertion, Arena *arena, const Batch *rows,
                          const uint64_t *labels)
{
    ASSERT(rows->column_count == table_visible_column_count(insertion->table));
    if (rows->row_count == 0)
        return NULL;
    Arena *scratch = arena_create_child(arena);
    Error *error = error_copy(arena, add_rows(insertion, scratch, rows, labels));
    arena_destroy(scratch);
    return error;
}

Error *insertion_finish(Insertion *insertion, Arena *arena)
{
    if (insertion->backlog)
        TRY(backlog_drain(insertion->backlog, arena, write_entries, insertion));
    return report_first_fault(insertion, arena, NULL);
}

/* EXEC-93 */
Error *insertion_break_off(Insertion *insertion, Arena *arena, Error *reason)
{
    if (insertion->may_hold_duplicate && error_is_about_data(reason))
        TRY(insertion_finish(insertion, arena));
    return reason;
}

uint64_t insertion_bad_label(const Insertion *insertion)
{
    return insertion->bad_label;
}
