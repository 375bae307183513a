/*
 * A processor is a core, which holds its algorithm, followed by a post-process. This is the life
 * cycle that all of them share: create once, then start, pull batches, and perhaps restart.
 */
#pragma once

#include "base/map.h"
#include "dist/exec/chunks.h"
#include "dist/exec/post_process.h"
#include "dist/flow/source.h"

typedef struct Processor Processor;
typedef struct KeptInput KeptInput;
typedef struct WorkTable WorkTable;

typedef enum CorePlace {
    ANYWHERE,
    ONLY_IN_FLOWS,
    ONLY_IN_SUBPLANS,
} CorePlace;

typedef struct Core {
    const char *name;
    CorePlace place;
    size_t input_count;
    bool takes_more_inputs;
    bool keeps_inputs; /* in a flow it may have more inputs, for its subplans */
    size_t plan_size;  /* both start zeroed */
    size_t state_size;

    /* Checks the spec, and fills in the processor's `plan` and `core_types`. Does not yield. */
    Error *(*prepare)(Processor *processor, const CoreSpec *spec);

    /* Optional: the work of a run that comes before its first row. */
    Error *(*start)(Processor *processor);

    /* Some more rows, however few or many. Leaves `*batch` NULL at the end. */
    Error *(*next)(Processor *processor, const Batch **batch);
} Core;

extern const Core aggregator_core;
extern const Core apply_core;
extern const Core distinct_core;
extern const Core hash_joiner_core;
extern const Core index_joiner_core;
extern const Core lateral_joiner_core;
extern const Core limiter_core;
extern const Core lookup_joiner_core;
extern const Core merge_joiner_core;
extern const Core noop_core;
extern const Core project_set_core;
extern const Core recursion_core;
extern const Core replay_core;
extern const Core set_operation_core;
extern const Core sorter_core;
extern const Core table_reader_core;
extern const Core table_writer_core;
extern const Core union_all_core;
extern const Core values_core;
extern const Core windower_core;
extern const Core work_table_core;

/* Where a processor stands. */
typedef struct Scope {
    const FlowContext *flow;
    uint32_t processor_id;      /* of the flow's processor that this is, or is part of */
    Arena *memory;              /* ends when the flow's processor is done, subplans and all */
    size_t depth;               /* 0 in a flow, and more in a subplan */
    ExprList *outer_references; /* collects the subplan's EXPR_OUTER nodes; NULL in a flow */
    KeptInput *kept_inputs;     /* those of the outermost apply */
    size_t kept_input_count;
    const WorkTable *work_table; /* of the innermost recursion, or NULL */
} Scope;

/* In a flow rows come from a source, and in a subplan from another processor. */
typedef struct Input {
    TypeIdList types;
    Source *source;
    Processor *processor;
} Input;

typedef LIST(Input) InputList;

/* All that a restart forgets. */
typedef struct Run {
    const Value *outer_values;
    bool has_started;
    void *state;          /* the core's own */
    const Batch *pending; /* the core's last batch, while some of it is yet to be post-processed */
    size_t pending_row;
    const Batch *given_back;  /* by its reader, to come again */
    uint64_t passed_rows;     /* through the filter */
    size_t ended_input_count; /* of those that are sources */

    Arena *chunk_arena; /* until the next chunk; all that a presorted core holds lives here */
    Chunk chunk;
    const Batch *carried; /* the chunk's first rows, which were read with the last one's */
} Run;

struct Processor {
    const Core *core;
    Scope scope;
    InputList inputs;
    void *plan; /* the core's decoded spec; read-only once prepared */
    TypeIdList core_types;
    Ordering presorted; /* if `prepare` sets any keys, the core runs once for each chunk */
    PostProcess post;
    Map subqueries; /* those that its expressions call */
    size_t batch_rows;

    Arena *plan_arena;   /* the flow's */
    Arena *run_arena;    /* until a restart */
    Arena *batch_arena;  /* until the core's next batch */
    Arena *output_arena; /* until the processor's next batch */
    Run run;
};

/* The processor borrows the specs and the inputs. 08P01 for a bad spec. */
Error *processor_create(Scope scope, const CoreSpec *core, const PostProcessSpec *post,
                        InputList inputs, Processor **processor);

/* As Source.next, but an error lasts only as long as a batch. */
Error *processor_next(Processor *processor, const Batch **batch);

/* Takes a subplan's processor and all below it back to the beginning. */
void processor_restart(Processor *processor, const Value *outer_values);

/* For cores: the next batch of an input, valid until that input is read again. */
Error *processor_read(Processor *processor, size_t input, const Batch **batch);

/* In a subplan: makes the batch that was last read from an input its next one too. */
void processor_unread(Processor *processor, size_t input, const Batch *batch);

/* Hands the rest of an input to `consume`, resetting the batch arena for each batch. */
typedef Error *BatchConsumer(Processor *processor, const Batch *batch);
Error *processor_consume(Processor *processor, size_t input, BatchConsumer *consume);

/* A part of the flow's budget, for what lives in `arena`. */
MemoryAccount *processor_open_account(const Processor *processor, Arena *arena);

/* The `next` of a core that passes on its first input. */
Error *processor_pass_on(Processor *processor, const Batch **batch);

/* Takes virtual time for handling rows, beyond reading and returning them. May yield. */
void processor_charge(const Processor *processor, size_t row_count);

Evaluator processor_evaluator(Processor *processor, Arena *arena);
