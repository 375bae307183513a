/* A test file in memory: sqllogictest records and datadriven directives. See spec/test-files.md. */
#pragma once

#include "base/map.h"
#include "harness/script/csv_values.h"
#include "harness/script/oracle_set.h"
#include "harness/script/outcome.h"
#include "host/sim/simulator.h"

enum {
    DEFAULT_NODE_COUNT = 3,
    MOST_NODES = MOST_SIMULATED_NODES,
};

typedef enum RecordKind {
    RECORD_DIRECTIVE,
    RECORD_STATEMENT,
    RECORD_QUERY,
} RecordKind;

typedef enum Expected {
    EXPECT_SUCCESS, /* `statement ok`, or a directive without SQL and without `----` */
    EXPECT_COUNT,
    EXPECT_ERROR,
    EXPECT_MODEL, /* whatever the model permits */
    EXPECT_ROWS,
    EXPECT_OUTPUT,
} Expected;

typedef enum SortMode {
    SORT_NONE,
    SORT_ROWS,
    SORT_VALUES,
    SORT_TIES, /* the rows that follow each other and agree in some columns */
} SortMode;

/* TEST-100: how often a record that misses its expectation is sent again. Zeroed, never. */
typedef struct Repetition {
    uint64_t repeats;
    Nanoseconds pause;
    Bytes clause; /* `retry N backoff D` and any comment, as the first line has them; or empty */
} Repetition;

/* What a record should do. Only record_names_error and `repetition` let it reach the cluster. */
typedef struct Expectation {
    Expected kind;
    uint64_t count;
    const char *sqlstate; /* of an error, or NULL for any */
    const char *pattern;  /* of its message, or NULL for any */
    uint32_t position;    /* of an error, or 0 for any */
    const char *types;    /* a letter for each column */
    SortMode sort;
    IndexList tie_columns;   /* from 0; none unless under SORT_TIES */
    bool has_column_names;   /* on the first of its lines */
    const char *label;       /* shared by queries that must agree, or NULL */
    bool is_only_compared;   /* with the others of its label */
    uint64_t hash_threshold; /* only says how a rewrite fills in an empty result */
    BytesList lines;         /* what stands under `----` */
    Repetition repetition;
    Bytes citation; /* `spec=CLAUSE`, as the first line has it; or empty */
} Expectation;

/* Where a record's expectation stands. Both parts point into the script's text. */
typedef struct RecordSource {
    Bytes header;  /* the first line, without the blanks around it */
    Bytes divider; /* the `----` line and the line break before it; empty if there is none */
    Bytes block;   /* from there to the end of the record's last line, without its line break */
} RecordSource;

/* What a `session` directive declares. */
typedef struct NamedSession {
    const char *name;
    size_t number; /* from 0 */
    NodeId gateway;
    const char *user;     /* or NULL for the superuser */
    const char *database; /* or NULL for the first */

    /* For the reader: what is started and not yet awaited, or NULL. */
    const char *started_sql;
    size_t started_line;
} NamedSession;

/* How much of the seed's doing a record's result can bear, from most to least. */
typedef enum Tolerance {
    BEARS_EVERYTHING,
    BEARS_FAULT_POINTS, /* but ranges must be where the file says */
    BEARS_NO_FAULT,
} Tolerance;

/* What the model must know of a record. */
typedef enum Effect {
    EFFECT_NONE,
    EFFECT_RUNS_SQL,   /* to its end, and leaves the result in its outcome */
    EFFECT_CONCURRENT, /* runs SQL in an order that the file does not give */
    EFFECT_HIDDEN,     /* runs SQL that the model cannot follow */
} Effect;

typedef struct Driver Driver;
typedef struct Record Record;
typedef struct Script Script;

/* These fill in `record`, given the script so far. An error gives only the cause, and a
 * finisher that fails may move the record's line to the one at fault. */
typedef Error *HeaderReader(Arena *arena, Script *script, Bytes rest, Record *record);
typedef Error *RecordFinisher(Arena *arena, Script *script, Record *record);

/* Carries out the record. Its error and what it leaves in `outcome` are then judged. */
typedef Error *Performer(Driver *driver, Arena *arena, const Record *record, Outcome *outcome);

/* All that makes one sort of record. record_types.c lists them. */
typedef struct RecordType {
    const char *name;          /* its first word */
    HeaderReader *read_header; /* of the rest of the first line */
    Performer *perform;
    RecordKind kind;
    bool has_sql;
    bool may_be_optional;
    bool only_arranges; /* so that a run of such records alone has checked nothing */
    Tolerance tolerance;
    RecordFinisher *finish; /* once all of its lines are read; may be NULL */
    Effect effect;
    int variant; /* tells apart the types that share their functions */
} RecordType;

struct Record {
    const RecordType *type;
    size_t line;
    uint64_t label;         /* a hash of what it asks, and of how often that was asked before */
    bool is_skipped;        /* nothing else is then known of it, but a session that it awaits */
    Bytes condition;        /* the line that skips it */
    const char *sql;        /* empty unless its type has any */
    const char *subject;    /* its SQL, or else what it acts on */
    NamedSession *session;  /* NULL for the unnamed one */
    bool is_optional;       /* its first line ends in `optional` */
    bool is_awaited;        /* an earlier `start` has sent its SQL */
    Nanoseconds time_limit; /* from `within=`, or 0 */
    NodeId gateway;         /* that a directive names, or 0 */
    const char *load_path;  /* of a `load` */
    CsvHabits load_habits;
    void *details; /* its type's own */
    Expectation expectation;
    RecordSource source;
};

/* What the `cluster` line takes out of the seed's hands. Zeroes leave it there. */
typedef struct Pins {
    size_t knobs[KNOB_COUNT];
    NodeId gateway;
    bool has_distribution;
    DistributionMode distribution;
    bool scatters_evenly;
    FaultFocus focus;
} Pins;

struct Script {
    const char *path;
    Bytes text;
    uint32_t node_count;       /* at first */
    uint32_t added_node_count; /* by its records; while it is read, by those so far */
    uint32_t spare_count;      /* of nodes that its SQL may add */
    bool states_nodes;
    bool states_faults;
    FaultLevel faults;
    bool states_schedule;
    Schedule schedule;
    bool states_seed;
    OracleSet oracles;
    uint64_t seed;
    Pins pins;
    Tolerance tolerance; /* the least of its records' */
    size_t data_bytes;   /* roughly what it writes */
    Map sessions;        /* of NamedSession, by name */
    Map connections;     /* of NamedConnection, by name */
    LIST(Record) records;
};

static inline uint32_t script_final_node_count(const Script *script)
{
    return script->node_count + script->added_node_count;
}

static inline uint32_t script_most_nodes(const Script *script)
{
    return script_final_node_count(script) + script->spare_count;
}

/* By FaultLevel. */
TextList fault_level_names(void);

/* By Schedule. */
TextList schedule_names(void);

/* A label from a hash and how often it came before, which `occurrences` keeps count of. */
uint64_t label_next(Map *occurrences, uint64_t hash);

/* Whether the SQL of any record holds the word, in any case. */
bool script_mentions(const Script *script, const char *word);

bool record_is_directive(const Record *record);

/* Whether the record expects this very error, by its code or its message. */
bool record_names_error(const Record *record, const Error *error);

/* Whether the first word, in any case and after any comment, is among the blank-separated ones. */
bool sql_starts_with_any(const char *sql, const char *keywords);
bool record_starts_with(const Record *record, const char *keywords);
