/*
 * What one campaign or many have done, as the JSON that spec/campaigns.md describes. Whatever is
 * printed or merged is taken from this, so a merged report reads like any other.
 */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "base/error.h"
#include "fuzz/campaign/seed_sample.h"

#define REPORT_PREFIX "report-" /* of the name of a campaign's own */
#define REPORT_FORMAT_KEY "orrery_report"

enum {
    REAL_WORK_WRITES = 3,
};

typedef json_t CampaignReport;

/* It lasts as long as the arena. */
CampaignReport *report_create(Arena *arena);

/* Derives `new_groups` and `unreached` from the rest. */
void report_conclude(CampaignReport *report);

/* On one line, with its line break. */
const char *report_json(Arena *arena, const CampaignReport *report);

/* `*report` is NULL if the file is JSON, but no report. */
Error *report_read(Arena *arena, const char *path, CampaignReport **report);

/* DIRECTORY/STEM.json, with a number if something other than a report has that name. */
const char *report_path(Arena *arena, const char *directory, const char *stem);

Error *report_save(Arena *arena, const CampaignReport *report, const char *path);

/* These take the report or any object in it. What is absent reads as 0, false or "". */

uint64_t report_count(const json_t *object, const char *key);
double report_seconds(const json_t *object, const char *key);
bool report_flag(const json_t *object, const char *key);
const char *report_text(const json_t *object, const char *key);
TextList report_texts(Arena *arena, const json_t *object, const char *key);

void report_put_count(json_t *object, const char *key, uint64_t count);
void report_put_seconds(json_t *object, const char *key, double seconds);
void report_put_flag(json_t *object, const char *key, bool flag);
void report_put_text(json_t *object, const char *key, const char *text);
void report_put_texts(json_t *object, const char *key, TextList texts);

/* A group's `seeds`. */
SeedSample report_seeds(const json_t *group);
void report_put_seeds(json_t *group, SeedSample seeds);

/* A group's `file`, `lines` and `bytes`. */
void report_put_file(Arena *arena, json_t *group, const char *path, Bytes contents);

/* The object under the key, which is added if need be. */
json_t *report_part(json_t *object, const char *key);

/* A new object at the end of the array under the key. */
json_t *report_add_item(json_t *object, const char *key);

/* Loops with `item` at each element of the array under the key. */
#define EACH_ITEM(item, object, key)                                                               \
    for (size_t item##_place = 0; item##_place < json_array_size(json_object_get(object, key));    \
         item##_place++)                                                                           \
        for (json_t *item = json_array_get(json_object_get(object, key), item##_place); item;      \
             item = NULL)
