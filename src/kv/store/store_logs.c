#include "kv/store/store_logs.h"

#include "kv/store/store_errors.h"
#include "runtime/reach.h"

#define NEXT_LOG_NAME "next-log"

static Error *check(const Logs *logs, DiskStatus status)
{
    return store_disk_error(logs->runtime, logs->arena, status);
}

/* STORE-9: this mark is true only now that the sync is over. The next sync makes it durable. */
static Error *mark_after_sync(Logs *logs, uint32_t synced_bytes)
{
    logs->secured_bytes = logs->mark.log_bytes;
    logs->mark.sync_count++;
    logs->mark.log_bytes = synced_bytes;
    return check(logs, mark_write(logs->runtime, logs->last_file, logs->mark));
}

static Error *sync_now(Logs *logs)
{
    TRY(check(logs, disk_sync(logs->runtime, logs->last_file)));
    return mark_after_sync(logs, logs->owed_bytes);
}

static Error *publish_mark(Logs *logs)
{
    TRY(check(logs, mark_write(logs->runtime, logs->last_file, logs->mark)));
    return sync_now(logs);
}

Error *logs_append(Logs *logs, uint64_t offset, Bytes bytes)
{
    /* The library pads a new file with a far zero, but we want its size to say where it ends. */
    if (bytes.size == 1 && offset > logs->records.written_bytes)
        return NULL;
    ASSERT(offset == logs->records.written_bytes);
    log_count_records(&logs->records, bytes);
    return check(logs, disk_write(logs->runtime, logs->last_file, MARKS_BYTES + offset, bytes));
}

void logs_owe(Logs *logs)
{
    logs->owed_bytes = logs->records.whole_bytes;
}

static Error *pay(Logs *logs)
{
    return logs->owed_bytes > logs->mark.log_bytes ? sync_now(logs) : NULL;
}

Error *logs_secure(Logs *logs, LogPlace record)
{
    TRY(pay(logs));
    bool is_covered = record.log < logs->mark.last_log || record.offset < logs->secured_bytes;
    return is_covered || logs->secured_bytes == logs->mark.log_bytes ? NULL : sync_now(logs);
}

Error *logs_pay_yielding(Logs *logs)
{
    DiskFile *file = logs->last_file;
    uint32_t owed_bytes = logs->owed_bytes;
    uint32_t sync_count = logs->mark.sync_count;
    if (owed_bytes == logs->mark.log_bytes)
        return NULL;

    logs->syncing_file = file;
    TRY(check(logs, disk_sync_yielding(logs->runtime, file)));
    logs->syncing_file = NULL;
    PROBE_IF(file == logs->last_file && sync_count != logs->mark.sync_count,
             "store/sync-overtaken");
    PROBE_IF(file != logs->last_file, "store/log-changed-in-sync");
    if (file != logs->last_file)
        disk_close(logs->runtime, file);
    else if (sync_count == logs->mark.sync_count) /* or else a later sync has overtaken it */
        return mark_after_sync(logs, owed_bytes);
    return NULL;
}

static void set_last(Logs *logs, DiskFile *file, Mark mark)
{
    if (logs->last_file && logs->last_file != logs->syncing_file)
        disk_close(logs->runtime, logs->last_file);
    logs->last_file = file;
    logs->mark = mark;
    logs->records = (RecordCounter){mark.log_bytes, .written_bytes = mark.log_bytes};
    logs->owed_bytes = mark.log_bytes;
    logs->secured_bytes = 0;
}

/* No log is ever without a mark, and the one before it learns of it before it has any record. */
static Error *add_log(Logs *logs, Arena *scratch)
{
    Runtime *runtime = logs->runtime;
    Mark mark = {.first_log = MAX(logs->mark.first_log, 1),
                 .last_log = logs->mark.last_log + 1,
                 .page_count = logs->mark.page_count};
    DiskFile *file = NULL;
    TRY(pay(logs));
    TRY(check(logs, disk_open(runtime, NEXT_LOG_NAME, DISK_OPEN_OR_CREATE, &file)));
    TRY(check(logs, disk_truncate(runtime, file, MARKS_BYTES)));
    TRY(check(logs, mark_write(runtime, file, mark)));
    TRY(check(logs, disk_sync(runtime, file)));
    TRY(check(logs, disk_rename(runtime, NEXT_LOG_NAME, log_name(scratch, mark.last_log))));

    logs->mark.last_log = mark.last_log;
    if (logs->last_file)
        TRY(publish_mark(logs));
    set_last(logs, file, mark);
    return mark_after_sync(logs, 0);
}

Error *logs_add(Logs *logs)
{
    Arena *scratch = arena_create_child(logs->arena);
    Error *error = add_log(logs, scratch);
    arena_destroy(scratch);
    return error;
}

static Error *remove_logs(Logs *logs, uint32_t first, uint32_t end)
{
    Arena *scratch = arena_create_child(logs->arena);
    for (uint32_t number = first; number < end; number++)
        TRY(check(logs, disk_remove(logs->runtime, log_name(scratch, number))));
    arena_destroy(scratch);
    return NULL;
}

Error *logs_promise(Logs *logs, uint32_t first_log, uint32_t page_count)
{
    /* A crash could keep the mark and lose the checkpoint's record, if one sync had both. */
    TRY(pay(logs));
    uint32_t oldest = logs->mark.first_log;
    logs->mark.first_log = first_log;
    logs->mark.page_count = page_count;
    TRY(publish_mark(logs));
    return remove_logs(logs, oldest, first_log);
}

static Error *loss_in(const Logs *logs, const char *name)
{
    PROBE("store/log-damaged");
    const char *detail = arena_format(logs->arena, "%s has lost synced records", name);
    return store_damage(logs->runtime, logs->arena, detail);
}

/* Reads the file's mark, and raises its `log_bytes` to the end of the whole records. */
static Error *inspect(const Logs *logs, uint32_t number, Mark *mark)
{
    Arena *scratch = arena_create_child(logs->arena);
    const char *name = log_name(scratch, number);
    Bytes contents = {0};
    TRY(check(logs, disk_read_file(logs->runtime, scratch, name, &contents)));
    if (!mark_read(contents, mark))
        return loss_in(logs, name);
    size_t size =
        log_whole_bytes((Bytes){contents.data + MARKS_BYTES, contents.size - MARKS_BYTES});
    if (size < mark->log_bytes)
        return loss_in(logs, name);
    PROBE_IF(MARKS_BYTES + size < contents.size, "store/torn-tail");
    mark->log_bytes = (uint32_t)size;
    arena_destroy(scratch);
    return NULL;
}

/* Leaves it as the last file. The tail must go, or new records could lead up to old ones. */
static Error *take_over(Logs *logs, uint32_t number, Mark newest)
{
    Mark mark;
    DiskFile *file = NULL;
    TRY(inspect(logs, number, &mark));
    const char *name = log_name(logs->arena, number);
    TRY(check(logs, disk_open(logs->runtime, name, DISK_OPEN_EXISTING, &file)));
    TRY(check(logs, disk_truncate(logs->runtime, file, MARKS_BYTES + (uint64_t)mark.log_bytes)));
    newest.sync_count = mark.sync_count;
    newest.log_bytes = mark.log_bytes;
    set_last(logs, file, newest);
    TRY(sync_now(logs));
    return sync_now(logs); /* for the mark that the first one wrote */
}

/* STORE-11 */
Error *logs_open(Logs *logs, uint32_t oldest, uint32_t last)
{
    Mark newest;
    TRY(inspect(logs, last, &newest));
    if (newest.last_log != last)
        return check(logs, DISK_NOT_FOUND);
    PROBE_IF(newest.first_log < last, "store/many-logs");
    for (uint32_t number = newest.first_log; number <= last; number++)
        TRY(take_over(logs, number, newest));
    return remove_logs(logs, oldest, newest.first_log);
}

Error *logs_remove_last(Logs *logs)
{
    Mark newest = logs->mark;
    newest.last_log--;
    TRY(take_over(logs, newest.last_log, newest));
    return remove_logs(logs, newest.last_log + 1, newest.last_log + 2);
}
