/* How a kind of target splits and places tables and forces distribution. See spec/conformance.md.
 */
#pragma once

#include "base/error.h"
#include "base/list.h"

typedef struct TargetLayout {
    const char *name;
    TextList session_sql; /* that each session runs first */
    TextList table_sql;   /* for each table of a set-up, once that has run */

    /* What became of those in this run. */
    size_t placed_count;
    size_t refused_count;
    const char *refusal; /* the last, or NULL */
} TargetLayout;

typedef struct Profile {
    bool is_untried; /* against a server */
    LIST(TargetLayout) layouts;
} Profile;

/* The message of an error starts with the path. */
Error *profile_read(Arena *arena, const char *path, Profile *profile);

/* Puts the name for each {table}, and the same as a string for each {'table'}. */
const char *layout_fill(Arena *arena, const char *sql, const char *table);
