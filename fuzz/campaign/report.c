#include "fuzz/campaign/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fuzz/campaign/directory.h"
#include "harness/script/files.h"
#include "harness/script/words.h"

enum {
    FORMAT = 1,
    LONGEST_TEXT = 8 * 1024,
    SIGNIFICANT_DIGITS = 12,
};

static void drop(void *report)
{
    json_decref(report);
}

CampaignReport *report_create(Arena *arena)
{
    CampaignReport *report = json_pack("{s:i}", REPORT_FORMAT_KEY, FORMAT);
    ASSERT(report);
    arena_add_cleanup(arena, drop, report);
    return report;
}

static void put(json_t *object, const char *key, json_t *value)
{
    bool is_put = json_object_set_new(object, key, value) == 0;
    ASSERT(is_put);
}

/* Only a seed can be too large for Jansson's integers. */
static json_t *json_of_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_sprintf("%" PRIu64, count);
}

static uint64_t count_of_json(const json_t *value)
{
    uint64_t count = 0;
    if (json_is_string(value) && word_to_number(bytes_of_text(json_string_value(value)), &count))
        return count;
    return (uint64_t)json_integer_value(value);
}

uint64_t report_count(const json_t *object, const char *key)
{
    return count_of_json(json_object_get(object, key));
}

double report_seconds(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool report_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

const char *report_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

void report_put_count(json_t *object, const char *key, uint64_t count)
{
    put(object, key, json_of_count(count));
}

void report_put_seconds(json_t *object, const char *key, double seconds)
{
    put(object, key, json_real(round(seconds * 1000) / 1000));
}

void report_put_flag(json_t *object, const char *key, bool flag)
{
    put(object, key, json_boolean(flag));
}

/* JSON has no place for bytes that are not UTF-8. */
void report_put_text(json_t *object, const char *key, const char *text)
{
    size_t size = strnlen(text, LONGEST_TEXT);
    json_t *value = json_stringn(text, size);
    if (!value) {
        char plain[LONGEST_TEXT];
        for (size_t i = 0; i < size; i++)
            plain[i] = (char)((uint8_t)text[i] < 0x80 ? text[i] : '?');
        value = json_stringn(plain, size);
    }
    put(object, key, value);
}

SeedSample report_seeds(const json_t *group)
{
    SeedSample seeds = {0};
    EACH_ITEM(seed, group, "seeds")
        seed_sample_add(&seeds, count_of_json(seed));
    return seeds;
}

void report_put_seeds(json_t *group, SeedSample seeds)
{
    json_t *array = json_array();
    for (size_t i = 0; i < seeds.count; i++)
        (void)json_array_append_new(array, json_of_count(seeds.items[i]));
    put(group, "seeds", array);
}

void report_put_file(Arena *arena, json_t *group, const char *path, Bytes contents)
{
    report_put_text(group, "file", path);
    report_put_count(group, "lines", split_lines(arena, contents).count);
    report_put_count(group, "bytes", contents.size);
}

json_t *report_part(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        put(object, key, json_object());
    return json_object_get(object, key);
}

static json_t *array_at(json_t *object, const char *key)
{
    if (!json_is_array(json_object_get(object, key)))
        put(object, key, json_array());
    return json_object_get(object, key);
}

json_t *report_add_item(json_t *object, const char *key)
{
    json_t *item = json_object();
    bool is_added = json_array_append_new(array_at(object, key), item) == 0;
    ASSERT(is_added);
    return item;
}

/* FUZZ-17 */
static json_t *names_at_zero(json_t *counts)
{
    json_t *names = json_array();
    const char *name = NULL;
    json_t *count = NULL;
    json_object_foreach(counts, name, count) {
        if (json_integer_value(count) == 0)
            (void)json_array_append_new(names, json_string(name));
    }
    return names;
}

TextList report_texts(Arena *arena, const json_t *object, const char *key)
{
    TextList texts = {0};
    EACH_ITEM(item, object, key) {
        if (json_is_string(item))
            APPEND(arena, &texts, arena_copy_text(arena, json_string_value(item)));
    }
    return texts;
}

void report_put_texts(json_t *object, const char *key, TextList texts)
{
    json_t *array = json_array();
    EACH(text, texts)
        (void)json_array_append_new(array, json_string(*text));
    put(object, key, array);
}

void report_conclude(CampaignReport *report)
{
    uint64_t new_groups = 0;
    (void)array_at(report, "groups");
    EACH_ITEM(group, report, "groups")
        new_groups += !report_flag(group, "is_known");
    report_put_count(report, "new_groups", new_groups);

    json_t *reach = report_part(report, "reach");
    json_t *unreached = report_part(report, "unreached");
    put(unreached, "fault_kinds", names_at_zero(report_part(report, "faults_by_kind")));
    const char *key = NULL;
    json_t *counts = NULL;
    json_object_foreach(reach, key, counts)
        put(unreached, key, names_at_zero(counts));
}

const char *report_json(Arena *arena, const CampaignReport *report)
{
    char *dumped = json_dumps(report, JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
    ASSERT(dumped);
    const char *line = arena_format(arena, "%s\n", dumped);
    free(dumped);
    return line;
}

Error *report_read(Arena *arena, const char *path, CampaignReport **report)
{
    Bytes text = {0};
    TRY(file_read(arena, path, &text));
    json_error_t problem;
    json_t *read = json_loadb(text.size > 0 ? (const char *)text.data : "", text.size, 0, &problem);
    if (!read)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "%s:%d: %s", path, problem.line,
                         problem.text);
    arena_add_cleanup(arena, drop, read);
    *report = report_count(read, REPORT_FORMAT_KEY) == FORMAT ? read : NULL;
    return NULL;
}

/* FUZZ-9 */
const char *report_path(Arena *arena, const char *directory, const char *stem)
{
    const char *path = directory_path(arena, directory, arena_format(arena, "%s.json", stem));
    for (unsigned number = 2;; number++) {
        CampaignReport *existing = NULL;
        if (access(path, F_OK) != 0 || (!report_read(arena, path, &existing) && existing))
            return path;
        path = directory_path(arena, directory, arena_format(arena, "%s-%u.json", stem, number));
    }
}

Error *report_save(Arena *arena, const CampaignReport *report, const char *path)
{
    return path_replace(arena, path, bytes_of_text(report_json(arena, report)));
}
