/* For the history checker: who wrote each version of each list, and which ones each read saw. */
#pragma once

#include "base/map.h"
#include "harness/oracle/history.h"

/* One append. Its position in the final list is its place in the order of the key's versions. */
typedef struct Version Version;
struct Version {
    int64_t key;
    int64_t element;
    uint32_t writer;         /* by position in the history */
    const Version *previous; /* the writer's own appends to the key, before and after this one */
    const Version *next;
    size_t position; /* from 1; 0 if the final list lacks it */
    const ListRow *last_seen_in;
};

typedef struct KeyVersions {
    int64_t key;
    LIST(const Version *) order;
} KeyVersions;

/* What a read says about one key, apart from the reader's own appends. */
typedef struct Sighting {
    int64_t key;
    const ListRow *row; /* NULL if the read did not return the key */
    size_t length;      /* of the list before its own appends; without a row, the most it can be */
} Sighting;

typedef struct Reading {
    uint32_t reader;
    ListPredicate predicate;
    LIST(Sighting) sightings; /* by key: of each row, and each other key that the reader writes */
} Reading;

typedef struct Versions {
    Arena *arena;
    History history;
    Map appends;            /* of Version, by key and element */
    LIST(KeyVersions) keys; /* those of the final read, in order */
    LIST(Reading) readings;
} Versions;

/* Fills in `versions`, unless it meets an anomaly that takes no cycle to show. */
const Anomaly *versions_infer(Arena *arena, History history, Versions *versions);

/* The version that made the key's list so long, or NULL if it never was. */
const Version *versions_at(const Versions *versions, int64_t key, size_t length);

size_t versions_line(const Versions *versions, uint32_t transaction);

/* For explanations: "[3, 4]", "[... 7, 8, 9]", "key 2", "keys 1 to 5 with 2 or more elements". */
const char *elements_text(Arena *arena, ElementList elements);
const char *predicate_text(Arena *arena, ListPredicate predicate);

/* Whether it asks for one key, and no more. */
bool predicate_is_point(ListPredicate predicate);
