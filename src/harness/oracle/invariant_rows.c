/* How rows are merged, routed and limited, and how processors end. */
#include <string.h>

#include "dist/flow/key_sample.h"
#include "harness/oracle/invariant_state.h"

/* INVARIANT-12 */
void see_rows_merged(const Sighting *sighting)
{
    SeenPlan *plan = sighting->plan;
    uint64_t synchronizer = sighted_number(sighting, "synchronizer");
    uint64_t input = sighted_number(sighting, "input");
    MapEntry *last = entry_of_pair(&plan->last_merged_keys, synchronizer, input);
    if (!last->value)
        last->value = arena_allocate(plan->arena, SAMPLED_KEY_BYTES);

    Bytes keys = sighted_bytes(sighting, "keys");
    for (size_t at = 0; at + SAMPLED_KEY_BYTES <= keys.size; at += SAMPLED_KEY_BYTES) {
        require(sighting, memcmp(last->value, keys.data + at, SAMPLED_KEY_BYTES) <= 0, PART_MERGING,
                input > 0 ? "an input is out of order" : "the output is out of order");
        memcpy(last->value, keys.data + at, SAMPLED_KEY_BYTES);
    }
}

/* INVARIANT-13: a stage is known by the processor that its routers' first streams lead to. */
static void check_keys(const Sighting *sighting, HashedKeys keys)
{
    SeenPlan *plan = sighting->plan;
    uint32_t stage = plan_stream(plan, keys.router)->consumer.processor;
    SeenProcessor *consumer =
        plan_processor(plan, plan_stream(plan, keys.stream)->consumer.processor);
    for (size_t at = 0; at + SAMPLED_DIGEST_BYTES <= keys.digests.size;
         at += SAMPLED_DIGEST_BYTES) {
        uint64_t digest = 0;
        memcpy(&digest, keys.digests.data + at, SAMPLED_DIGEST_BYTES);
        MapEntry *entry = entry_of_pair(&plan->consumers_of_keys, stage, digest);
        require(sighting, !entry->value || entry->value == consumer, PART_HASHING,
                "equal keys have gone to two processors of one stage");
        entry->value = consumer;
    }
}

void check_unchecked_keys(const Sighting *sighting)
{
    EACH(keys, sighting->plan->unchecked_keys)
        check_keys(sighting, *keys);
}

void see_rows_hashed(const Sighting *sighting)
{
    SeenPlan *plan = sighting->plan;
    HashedKeys keys = {(uint32_t)sighted_number(sighting, "router"),
                       (uint32_t)sighted_number(sighting, "stream"),
                       sighted_bytes(sighting, "keys")};
    if (plan->has_started) {
        check_keys(sighting, keys);
        return;
    }
    keys.digests = bytes_copy(plan->arena, keys.digests);
    APPEND(plan->arena, &plan->unchecked_keys, keys);
}

void see_router_blocked(const Sighting *sighting)
{
    require(sighting, sighted_number(sighting, "fewest") >= sighted_number(sighting, "depth"),
            PART_WAITING, "an output has room");
}

static SeenProcessor *unfinished_processor(const Sighting *sighting)
{
    SeenProcessor *processor =
        plan_processor(sighting->plan, sighted_number(sighting, "processor"));
    require(sighting, !processor->has_finished, PART_PROCESSOR_END, "the processor has finished");
    return processor;
}

void see_processor_started(const Sighting *sighting)
{
    unfinished_processor(sighting);
}

/* INVARIANT-17 */
void see_input_finished(const Sighting *sighting)
{
    SeenPlan *plan = sighting->plan;
    unfinished_processor(sighting);
    int64_t processor = sighted_number(sighting, "processor");
    IndexList *streams =
        entry_of_pair(&plan->streams_of_inputs, processor, sighted_number(sighting, "input"))
            ->value;
    if (!streams || !sighted_success(sighting))
        return;
    EACH(stream, *streams) {
        uint32_t producer = plan_stream(plan, *stream)->producer.processor;
        require(sighting, plan_processor(plan, producer)->gave_all_rows, PART_ROWS_SUCCESS,
                "a producer of the input has failed, was closed, or still runs");
    }
    streams->count = 0;
}

void see_processor_finished(const Sighting *sighting)
{
    SeenProcessor *processor = unfinished_processor(sighting);
    Bytes outcome = sighted_bytes(sighting, "outcome");
    int64_t limit = sighted_number(sighting, "limit");
    processor->has_finished = true;
    processor->gave_all_rows = bytes_equal(outcome, bytes_of_text("ended")) ||
                               bytes_equal(outcome, bytes_of_text("satisfied"));
    if (limit >= 0)
        require(sighting, sighted_number(sighting, "rows") <= limit, PART_LIMIT,
                "the processor gave more rows than its limit");
}
