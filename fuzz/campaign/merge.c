#include "fuzz/campaign/merge.h"

#include <string.h>

#include "fuzz/campaign/directory.h"
#include "fuzz/campaign/saved_file.h"
#include "fuzz/campaign/signed_files.h"
#include "harness/script/files.h"

/* Reports, by the name that their campaign gave them. A copy of one counts once. */
static Error *read_reports(Arena *arena, TextList directories, Map *reports)
{
    TextList paths = {0};
    EACH(directory, directories)
        TRY(files_find(arena, *directory, ".json", &paths));
    EACH(path, paths) {
        CampaignReport *report = NULL;
        if (strncmp(path_name(*path), REPORT_PREFIX, strlen(REPORT_PREFIX)) == 0)
            TRY(report_read(arena, *path, &report));
        if (!report)
            continue;
        const json_t *campaign = json_array_get(json_object_get(report, "campaigns"), 0);
        MapEntry *entry = map_entry(reports, bytes_of_text(report_text(campaign, "name")));
        if (!entry->value || report_count(report, "runs") > report_count(entry->value, "runs"))
            entry->value = report;
    }
    return NULL;
}

/* Every number in a report's objects is a sum, but for its seed and its format. */
static void add_numbers(json_t *total, json_t *more)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(more, key, value) {
        if (strcmp(key, "seed") == 0 || strcmp(key, REPORT_FORMAT_KEY) == 0)
            continue;
        if (json_is_integer(value))
            report_put_count(total, key, report_count(total, key) + report_count(more, key));
        else if (json_is_real(value))
            report_put_seconds(total, key, report_seconds(total, key) + json_real_value(value));
        else if (json_is_object(value) && strcmp(key, "unreached") != 0)
            add_numbers(report_part(total, key), value);
    }
}

static json_t *group_named(CampaignReport *report, const char *signature)
{
    EACH_ITEM(group, report, "groups") {
        if (strcmp(report_text(group, "signature"), signature) == 0)
            return group;
    }
    json_t *group = report_add_item(report, "groups");
    report_put_text(group, "signature", signature);
    return group;
}

/* The first sighting is the quickest, and the account is that of the smallest file. */
static void add_group(CampaignReport *total, json_t *more)
{
    static const char *const sighting[] = {"seed", "found_at_run", "found_at_cpu_seconds"};
    json_t *group = group_named(total, report_text(more, "signature"));
    json_t *before = json_copy(group);
    uint64_t count = report_count(before, "count");
    bool was_known = report_flag(before, "is_known");
    if (count == 0 || (was_known == report_flag(more, "is_known")
                           ? report_count(more, "bytes") < report_count(before, "bytes")
                           : was_known))
        (void)json_object_update(group, more);

    bool is_quicker =
        count == 0 || report_count(more, "found_at_run") < report_count(before, "found_at_run");
    for (size_t i = 0; i < COUNT_OF(sighting); i++)
        (void)json_object_set(group, sighting[i],
                              json_object_get(is_quicker ? more : before, sighting[i]));
    report_put_count(group, "count", count + report_count(more, "count"));
    json_decref(before);
}

static void add_report(CampaignReport *total, CampaignReport *more)
{
    if (!json_object_get(total, "seed"))
        report_put_count(total, "seed", report_count(more, "seed"));
    EACH_ITEM(campaign, more, "campaigns")
        (void)json_object_update(report_add_item(total, "campaigns"), campaign);
    add_numbers(total, more);
    EACH_ITEM(group, more, "groups")
        add_group(total, group);
}

/* For each number of shards that some campaign had, those that no report stands for. */
static uint64_t count_missing_shards(Arena *arena, const CampaignReport *report)
{
    Map seen = {.arena = arena};
    uint64_t missing = 0;
    EACH_ITEM(campaign, report, "campaigns") {
        uint64_t shard[] = {report_count(campaign, "shards"), report_count(campaign, "shard")};
        MapEntry *division = map_entry(&seen, (Bytes){(const uint8_t *)shard, sizeof *shard});
        missing += division->value ? 0 : shard[0];
        division->value = campaign;
        MapEntry *entry = map_entry(&seen, (Bytes){(const uint8_t *)shard, sizeof shard});
        missing -= !entry->value && missing > 0;
        entry->value = campaign;
    }
    return missing;
}

/* A campaign that is killed just after it has saved a file has yet to report it. */
static void add_unreported(CampaignReport *report, SignedFileList files)
{
    EACH(file, files) {
        json_t *group = group_named(report, file->signature);
        if (report_count(group, "count") > 0)
            continue;
        report_put_count(group, "count", 1);
        report_put_flag(group, "is_known", false);
        report_put_count(report, "failures", report_count(report, "failures") + 1);
    }
}

static Error *read_saved_files(Arena *arena, TextList directories, SignedFileList *saved)
{
    SignedFileList files = {0};
    TRY(signed_files_read(arena, directories, &files));
    EACH(file, files) {
        if (file->is_saved)
            APPEND(arena, saved, *file);
    }
    return NULL;
}

/* So that the command in the account names the file where it is now. */
static void move_group(Arena *arena, json_t *group, const char *path, Bytes contents)
{
    const char *old_path = report_text(group, "file");
    Buffer account = {.arena = arena};
    const char *rest = report_text(group, "account");
    for (const char *found; *old_path && (found = strstr(rest, old_path));
         rest = found + strlen(old_path))
        buffer_format(&account, "%.*s%s", (int)(found - rest), rest, path);
    buffer_append_text(&account, rest);
    report_put_text(group, "account", buffer_text(&account));
    report_put_file(arena, group, path, contents);
}

static Error *place_group(Arena *arena, json_t *group, const SignedFile *file, const char *out)
{
    SavedFile placed = {.directory = out};
    if (out && file) {
        TRY(saved_file_write(arena, &placed, file->signature, file->contents));
        move_group(arena, group, placed.path, placed.contents);
    } else if (file) {
        move_group(arena, group, file->path, file->contents);
    } else {
        report_put_file(arena, group, "", (Bytes){0});
    }
    return NULL;
}

/* FUZZ-21 */
Error *reports_merge(Arena *arena, const MergePlan *plan, CampaignReport **report)
{
    Map reports = {.arena = arena};
    SignedFileList saved = {0};
    SignedFileList known = {0};
    TRY(read_reports(arena, plan->directories, &reports));
    TRY(read_saved_files(arena, plan->directories, &saved));
    TRY(signed_files_read(arena, plan->known_directories, &known));
    if (reports.entries.count == 0)
        return error_new(arena, SQLSTATE_UNDEFINED_FILE, "no campaign has left a report in %s%s",
                         plan->directories.items[0],
                         plan->directories.count > 1 ? " or the other directories" : "");

    CampaignReport *total = report_create(arena);
    EACH(entry, reports.entries)
        add_report(total, entry->value);
    report_put_count(total, "missing_shards", count_missing_shards(arena, total));
    add_unreported(total, saved);
    EACH_ITEM(group, total, "groups") {
        const char *signature = report_text(group, "signature");
        const SignedFile *known_file = signed_files_find(known, signature);
        if (known_file) {
            report_put_flag(group, "is_known", true);
            report_put_file(arena, group, known_file->path, known_file->contents);
        } else if (!report_flag(group, "is_known")) {
            TRY(place_group(arena, group, signed_files_find(saved, signature), plan->out));
        }
    }
    report_conclude(total);
    if (plan->out) {
        TRY(directory_prepare(arena, plan->out));
        TRY(report_save(arena, total, report_path(arena, plan->out, "merged")));
    }
    *report = total;
    return NULL;
}
