#include "kv/store/store_directory.h"

#include <string.h>

#include "kv/store/store_errors.h"
#include "kv/store/store_formats.h"

#define UNFINISHED_NAME "store-unfinished"
#define TEMPORARY_PREFIX "__db." /* of the tree, while the library creates it */

typedef struct Survey {
    TextList names; /* of the library's files */
    uint32_t oldest_log;
    uint32_t last_log;
    bool is_unfinished;
} Survey;

static Error *check(const Logs *logs, DiskStatus status)
{
    return store_disk_error(logs->runtime, logs->arena, status);
}

static Error *take_survey(const Logs *logs, Survey *survey)
{
    TextList names;
    TRY(check(logs, disk_list(logs->runtime, logs->arena, &names)));
    EACH(name, names) {
        uint32_t log = log_number_of(*name);
        if (log > 0 || strcmp(*name, TREE_NAME) == 0 ||
            strncmp(*name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0)
            APPEND(logs->arena, &survey->names, *name);
        if (survey->oldest_log == 0)
            survey->oldest_log = log;
        survey->last_log = MAX(survey->last_log, log);
        survey->is_unfinished |= strcmp(*name, UNFINISHED_NAME) == 0;
    }
    return NULL;
}

/* STORE-12 */
static Error *begin_creation(const Logs *logs, TextList leftovers)
{
    DiskFile *file = NULL;
    TRY(check(logs, disk_open(logs->runtime, UNFINISHED_NAME, DISK_OPEN_OR_CREATE, &file)));
    disk_close(logs->runtime, file);
    EACH(name, leftovers)
        TRY(check(logs, disk_remove(logs->runtime, *name)));
    return NULL;
}

Error *directory_finish_creation(const Logs *logs)
{
    return check(logs, disk_remove(logs->runtime, UNFINISHED_NAME));
}

/* STORE-6: a write that ran out of room may have left part of a page, which the log has too. */
static Error *check_and_sync_tree(const Logs *logs)
{
    DiskFile *file = NULL;
    TRY(check(logs, disk_open(logs->runtime, TREE_NAME, DISK_OPEN_EXISTING, &file)));
    uint64_t size = disk_size(logs->runtime, file);
    if (size / STORE_PAGE_BYTES < logs->mark.page_count)
        return store_damage(logs->runtime, logs->arena, TREE_NAME " is cut short");
    if (size % STORE_PAGE_BYTES != 0)
        TRY(check(logs, disk_truncate(logs->runtime, file, size - size % STORE_PAGE_BYTES)));

    /* Recovery takes the pages that it finds for durable, though a process that died left them. */
    TRY(check(logs, disk_sync(logs->runtime, file)));
    disk_close(logs->runtime, file);
    return NULL;
}

/* STORE-11 */
Error *directory_open(Logs *logs, bool *is_new)
{
    Survey survey = {0};
    TRY(take_survey(logs, &survey));
    *is_new = survey.is_unfinished || survey.names.count == 0;
    if (*is_new)
        return begin_creation(logs, survey.names);
    TRY(logs_open(logs, survey.oldest_log, survey.last_log));
    return check_and_sync_tree(logs);
}
