/* The one interface through which rows move: processors, synchronizers and streams all have it. */
#pragma once

#include "dist/flow/budget.h"
#include "dist/flow/spill_file.h"
#include "kv/txn/transaction.h"
#include "proto/flow.pb-c.h"
#include "sql/expr/context.h"
#include "sql/types/batch.h"

typedef struct Source Source;

struct Source {
    TypeIdList types;

    /*
     * The next batch, never empty and valid until the next call, or NULL at the end. An error is
     * valid until the flow ends. Not called again after either. May yield.
     */
    Error *(*next)(Source *source, const Batch **batch);

    /*
     * Says that no more rows are wanted, and closes the source's own inputs. Called exactly once,
     * whether or not the source was read or has ended. Does not yield.
     */
    void (*close)(Source *source);

    /* Set by a source, if it likes, once its input has ended, so that `next` is sure to be quick.
     */
    bool has_all_rows;
};

typedef LIST(Source *) SourceList;
typedef LIST(SubqueryResult *) SubqueryResultList;

/* Defined in dist/exec/write_log.h. */
typedef struct WriteLog WriteLog;

/* What the processors of one flow share. */
typedef struct FlowContext {
    Runtime *runtime;
    Arena *arena;             /* ends with the flow */
    Transaction *transaction; /* the root on the gateway, a leaf elsewhere */
    const EvaluationContext *evaluation;
    WriteLog *writes; /* NULL on any node but the gateway */
    uint64_t flow_id;
    SubqueryResultList subqueries;
    bool wants_statistics;
    Budget *budget;
    SpillFile *spill_file;
    MisplannedRanges *misplanned; /* for table readers to add to; NULL on the gateway */
    Error *cancellation;          /* once it is set, whatever loops must fail with it */
} FlowContext;

/* Gives the flow its budget and its temporary file, which end with its arena. */
static inline void flow_open_memory(FlowContext *flow, MemorySettings settings)
{
    flow->budget = budget_create(flow->runtime, flow->arena, settings);
    flow->spill_file = spill_file_create(flow->budget, flow->flow_id);
}

/* How an event says that something has ended: with the SQLSTATE, which is "00000" for no error. */
static inline const char *sqlstate_of(const Error *error)
{
    return error ? error->sqlstate : "00000";
}

/* Makes a processor in the flow's arena, without yielding or reading. 08P01 for a bad spec. */
typedef Error *ProcessorBuilder(const FlowContext *flow, const ProcessorSpec *spec,
                                SourceList inputs, Source **processor);
