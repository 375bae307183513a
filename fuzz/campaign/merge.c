#include "fuzz/campaign/merge.h"

#include <string.h>

#include "fuzz/campaign/directory.h"
#include "fuzz/campaign/saved_file.h"
#include "fuzz/campaign/signed_files.h"
#include "harness/script/files.h"
#include "harness/script/signature.h"
#include "harness/script/words.h"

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

/* The first sighting is the quickest. */
static void count_in(json_t *group, const json_t *before, const json_t *more)
{
    static const char *const sighting[] = {"seed", "found_at_run", "found_at_cpu_seconds"};
    uint64_t count = report_count(before, "count");
    bool is_quicker =
        count == 0 || report_count(more, "found_at_run") < report_count(before, "found_at_run");
    for (size_t i = 0; i < COUNT_OF(sighting); i++)
        (void)json_object_set(group, sighting[i],
                              json_object_get(is_quicker ? more : before, sighting[i]));
    report_put_count(group, "count", count + report_count(more, "count"));
    SeedSample seeds = report_seeds(before);
    seed_sample_add_all(&seeds, report_seeds(more));
    report_put_seeds(group, seeds);
}

/* The account is that of the smallest file. */
static void add_group(Arena *arena, CampaignReport *total, json_t *more)
{
    json_t *group = group_named(total, report_text(more, "signature"));
    json_t *before = json_copy(group);
    bool was_known = report_flag(before, "is_known");
    if (report_count(before, "count") == 0 ||
        (was_known == report_flag(more, "is_known")
             ? report_count(more, "bytes") < report_count(before, "bytes")
             : was_known))
        (void)json_object_update(group, more);
    count_in(group, before, more);

    TextList origins = report_texts(arena, before, "shrunk_from");
    TextList more_origins = report_texts(arena, more, "shrunk_from");
    EACH(origin, more_origins) {
        if (!texts_include(origins, *origin))
            APPEND(arena, &origins, *origin);
    }
    if (json_object_get(group, "shrunk_from"))
        report_put_texts(group, "shrunk_from", origins);
    json_decref(before);
}

static bool is_fully_shrunk(const json_t *group)
{
    return report_flag(group, "is_shrunk") && !report_flag(group, "is_cut_short");
}

/* As one campaign would have had it, by FUZZ-13, FUZZ-15 and FUZZ-23. */
static bool is_case_of(Arena *arena, const json_t *group, const json_t *other)
{
    return signature_covers(report_text(other, "signature"),
                            report_texts(arena, group, "covered_by"),
                            signature_words(arena, report_text(group, "signature"))) ||
           (!is_fully_shrunk(group) && texts_include(report_texts(arena, other, "shrunk_from"),
                                                     report_text(group, "signature")));
}

/* Such a group may be named for a construct that plays no part, and is no reason to lose a file. */
static bool is_less_shrunk(const json_t *other, const json_t *group)
{
    return !report_flag(other, "is_known") && !is_fully_shrunk(other) &&
           report_flag(group, "is_shrunk") &&
           report_count(other, "bytes") > report_count(group, "bytes");
}

/* Of two that cover each other, the known one stays, or else the one with the smaller file. */
static json_t *wider_group(Arena *arena, const CampaignReport *report, const json_t *group)
{
    EACH_ITEM(other, report, "groups") {
        if (other != group && is_case_of(arena, group, other) && !is_less_shrunk(other, group) &&
            (!is_case_of(arena, other, group) ||
             report_count(other, "bytes") <= report_count(group, "bytes")))
            return other;
    }
    return NULL;
}

/* FUZZ-25 */
static void fold_groups(Arena *arena, CampaignReport *report)
{
    json_t *groups = json_object_get(report, "groups");
    for (size_t i = json_array_size(groups); i-- > 0;) {
        json_t *group = json_array_get(groups, i);
        json_t *wider = report_flag(group, "is_known") ? NULL : wider_group(arena, report, group);
        if (wider) {
            count_in(wider, wider, group);
            (void)json_array_remove(groups, i);
        }
    }
}

/* FUZZ-16: so that a known signature takes in what it covers, though no shard has met it. */
static void add_known(Arena *arena, CampaignReport *report, SignedFileList known)
{
    EACH(file, known) {
        if (signed_files_find(known, file->signature) != file)
            continue;
        json_t *group = group_named(report, file->signature);
        report_put_flag(group, "is_known", true);
        report_put_file(arena, group, file->path, file->contents);
        (void)json_object_del(group, "covered_by");
    }
}

static void drop_unmet(CampaignReport *report)
{
    json_t *groups = json_object_get(report, "groups");
    for (size_t i = json_array_size(groups); i-- > 0;) {
        if (report_count(json_array_get(groups, i), "count") == 0)
            (void)json_array_remove(groups, i);
    }
}

static void add_report(Arena *arena, CampaignReport *total, CampaignReport *more)
{
    if (!json_object_get(total, "seed"))
        report_put_count(total, "seed", report_count(more, "seed"));
    EACH_ITEM(campaign, more, "campaigns")
        (void)json_object_update(report_add_item(total, "campaigns"), campaign);
    add_numbers(total, more);
    EACH_ITEM(group, more, "groups")
        add_group(arena, total, group);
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
        add_report(arena, total, entry->value);
    report_put_count(total, "missing_shards", count_missing_shards(arena, total));
    add_unreported(total, saved);
    add_known(arena, total, known);
    fold_groups(arena, total);
    drop_unmet(total);
    EACH_ITEM(group, total, "groups") {
        const SignedFile *file = signed_files_find(saved, report_text(group, "signature"));
        if (!report_flag(group, "is_known"))
            TRY(place_group(arena, group, file, plan->out));
    }
    report_conclude(total);
    if (plan->out) {
        TRY(directory_prepare(arena, plan->out));
        TRY(report_save(arena, total, report_path(arena, plan->out, "merged")));
    }
    *report = total;
    return NULL;
}
