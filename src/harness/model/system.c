#include "harness/model/system.h"

/* Binding may evaluate a new column's default or an argument of EXECUTE, and has no trial to end.
 */
static Error *give_up(Trial *trial, Arena *arena)
{
    if (trial->escape)
        trial_give_up(trial, REASON_UNMODELLED);
    trial->unknown = REASON_UNMODELLED;
    return error_unsupported(arena, "reading the catalog in the model");
}

static Error *read_system_rows(void *trial, Arena *arena, const char *relation,
                               const SystemRows **rows)
{
    (void)relation, (void)rows;
    return give_up(trial, arena);
}

static Error *inquire(void *trial, Arena *arena, const struct Inquiry *inquiry, Value *answer)
{
    (void)inquiry, (void)answer;
    return give_up(trial, arena);
}

static Error *find_object(void *trial, Arena *arena, TypeId kind, Bytes name, uint32_t *oid)
{
    (void)kind, (void)name, (void)oid;
    return give_up(trial, arena);
}

static Error *name_object(void *trial, Arena *arena, TypeId kind, uint32_t oid, const char **name)
{
    (void)kind, (void)oid, (void)name;
    return give_up(trial, arena);
}

static Error *name_owned_sequence(void *trial, Arena *arena, Bytes table, Bytes column,
                                  const char **name)
{
    (void)table, (void)column, (void)name;
    return give_up(trial, arena);
}

static Error *find_own_process(void *context, int64_t *process)
{
    Trial *trial = context;
    (void)process;
    return give_up(trial, trial->arena);
}

static Error *give_order(void *trial, Arena *arena, ClusterOrder order, int64_t *answer)
{
    (void)order, (void)answer;
    return give_up(trial, arena);
}

static Error *sleep_for(void *trial, Arena *arena, int64_t duration_us)
{
    (void)duration_us;
    return give_up(trial, arena);
}

void leave_catalog_unmodelled(Trial *trial, SessionCalls *calls)
{
    calls->session = calls->catalog = trial;
    calls->name_owned_sequence = name_owned_sequence;
    calls->read_system_rows = read_system_rows;
    calls->find_own_process = find_own_process;
    calls->give_order = give_order;
    calls->sleep = sleep_for;
    calls->inquire = inquire;
    calls->find_object = find_object;
    calls->name_object = name_object;
}
