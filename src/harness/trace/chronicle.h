/* A run read back from its notebook: for whom each event happened, and how plans and faults went.
 */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "harness/trace/event_class.h"
#include "harness/trace/notebook.h"

typedef struct Entry Entry;
typedef LIST(const Entry *) EntryList;

/* One attempt at a statement, or at a chore of the runner's, such as an audit. */
typedef struct Task {
    size_t number; /* from 1 */
    size_t line;   /* of its statement, or else of the record under way; 0 outside any */
    bool is_statement;
    Bytes sql; /* may be empty */
    const Entry *first;
    const Entry *last; /* in its own fiber */
} Task;

/* An event, and what else is known of it. Any pointer but the first two may be NULL. */
struct Entry {
    const Event *event;
    const Site *site;
    const Entry *cause;
    const Entry *previous;   /* in its fiber */
    const Entry *forerunner; /* that, or else what spawned the fiber; not for a daemon */
    const Task *task;        /* that it serves */
    int64_t flow;            /* that it serves, or 0 */

    const char *says;     /* of a message, at both ends */
    const Entry *receipt; /* of a message sent */
    const Entry *opening; /* of a frame sent: the first of its call or stream */
    const Entry *closing; /* of an opening: the last frame sent */
    const Entry *end;     /* of the start of a flow, a processor or a fault, or its node's crash */
};

typedef struct PlannedProcessor {
    uint32_t id;
    NodeId node;
    size_t stage;
    const char *text;
    const Entry *start; /* NULL if it was never asked for rows */
    const Entry *finish;
} PlannedProcessor;

typedef struct PlannedStream {
    uint32_t id;
    uint32_t from;
    uint32_t to;

    /* The rest is known only of a stream between nodes. */
    int64_t rows_sent;
    int64_t rows_received;
    const Entry *latest;
    const Entry *end_sent;
    const Entry *end_received;
} PlannedStream;

typedef struct PlanRun {
    const Entry *start;
    const Entry *finish;               /* or NULL */
    LIST(PlannedProcessor) processors; /* each after those that feed it */
    LIST(PlannedStream) streams;
} PlanRun;

typedef struct Chronicle {
    LIST(Entry) entries; /* event n is at n - 1 */
    NodeId node_count;
    bool is_cut_short; /* later events were not kept */
    LIST(Task *) tasks;
    LIST(PlanRun *) plans;
    Map plans_by_flow;
    EntryList faults;    /* each `fault-struck` */
    EntryList downfalls; /* each crash or stop of a node */
    Site death;          /* where the worker died; its node is 0 if that was in none */
} Chronicle;

/* Borrows from the notebook. */
Chronicle chronicle_read(Arena *arena, const Notebook *notebook, NodeId node_count);

/* NULL if there is no such event, plan or processor. */
PlanRun *chronicle_plan(const Chronicle *chronicle, int64_t flow);
const Entry *chronicle_entry(const Chronicle *chronicle, uint64_t id);
PlannedProcessor *plan_run_processor(const PlanRun *plan, uint32_t id);

/*
 * Where a chain of causes that leaves the entry's task rejoins it: for an event that was set off by
 * somebody else's work, its forerunner. Otherwise NULL.
 */
const Entry *entry_rejoining(const Entry *entry);

/* The first crash or stop of the entry's node, at it or later; or NULL. */
const Entry *chronicle_downfall_after(const Chronicle *chronicle, const Entry *entry);

/* Of a statement: its `record-finished`, or NULL if it never ended. */
const Entry *task_finish(const Task *task);

/* Whether the entry starts a flow that never finished, although its statement is gone. */
bool flow_outlives_statement(const Chronicle *chronicle, const Entry *start);

/* As "3 rows (closed)". */
const char *processor_fate(Arena *arena, const PlannedProcessor *processor);

/* What is amiss with a stream between nodes, as "sent 3 rows, received 1"; or NULL. */
const char *stream_trouble(Arena *arena, const PlanRun *plan, const PlannedStream *stream);

/* Whether a `fault-ended` is to follow. */
bool fault_lasts(const Event *struck);

/* As "partition with n2,n3". */
const char *fault_title(Arena *arena, const Event *struck);
