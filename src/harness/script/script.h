/* A test file in memory: sqllogictest records and datadriven directives. See spec/test-files.md. */
#pragma once

#include "server/session/placement.h"

enum {
    DEFAULT_NODE_COUNT = 3,
    MOST_NODES = 64,
};

typedef enum RecordKind {
    RECORD_STATEMENT,
    RECORD_QUERY,
    RECORD_LAYOUT,
    RECORD_LOAD,
    RECORD_SHOW, /* parse, bind, opt, recommend or plan */
    RECORD_FLOW,
} RecordKind;

typedef enum Expected {
    EXPECT_SUCCESS, /* `statement ok`, or a load or layout without `----` */
    EXPECT_COUNT,
    EXPECT_ERROR,
    EXPECT_ROWS,
    EXPECT_OUTPUT,
} Expected;

typedef enum SortMode {
    SORT_NONE,
    SORT_ROWS,
    SORT_VALUES,
} SortMode;

/* What a record should do. Nothing in here may reach the cluster or the trace. */
typedef struct Expectation {
    Expected kind;
    uint64_t count;
    const char *sqlstate; /* of an error, or NULL for any */
    const char *pattern;  /* of its message, or NULL for any */
    const char *types;    /* a letter for each column */
    SortMode sort;
    const char *label;       /* shared by queries that must agree, or NULL */
    uint64_t hash_threshold; /* only says how a rewrite fills in an empty result */
    BytesList lines;         /* what stands under `----` */
} Expectation;

/* Where a record's expectation stands. Both parts point into the script's text. */
typedef struct RecordSource {
    Bytes header;  /* the first line, without the blanks around it */
    Bytes divider; /* the `----` line and the line break before it; empty if there is none */
    Bytes block;   /* from there to the end of the record's last line, without its line break */
} RecordSource;

typedef struct Record {
    RecordKind kind;
    const char *name; /* its first word */
    size_t line;
    uint64_t label;  /* a hash of what it asks, and of how often that was asked before */
    bool is_skipped; /* by a condition; nothing else is then known of it */
    NodeId gateway;  /* of a directive */
    const char *sql; /* empty for a load or a layout */
    Stage stage;
    Layout layout;
    const char *load_table;
    const char *load_path;
    Expectation expectation;
    RecordSource source;
} Record;

typedef struct Script {
    const char *path;
    Bytes text;
    uint32_t node_count;
    bool shows_placement; /* so the place of a range must not depend on the seed */
    size_t data_bytes;    /* roughly what it writes */
    LIST(Record) records;
} Script;

bool record_is_directive(const Record *record);
bool record_has_sql(const Record *record);

/* Its SQL, or the name that it loads or lays out. */
const char *record_subject(const Record *record);

/* Whether the first word of the record's SQL is `keyword`, in any case and after any comment. */
bool record_starts_with(const Record *record, const char *keyword);
