/* Frames from the gateway to another live node. An input is a message with a frame in each field.
 */
#include <string.h>

#include "fuzz/targets/fields.h"
#include "fuzz/targets/target.h"
#include "fuzz/targets/testbed.h"
#include "host/sim/wiretap.h"
#include "proto/range.pb-c.h"
#include "proto/rpc.pb-c.h"
#include "proto/transaction.pb-c.h"
#include "runtime/message.h"

enum {
    RECEIVER = 2,
    INPUTS_PER_TESTBED = 2000, /* a made-up timestamp is believed, and spoils later reads */
};

typedef struct Harvest {
    Seeds *seeds;
    Buffer conversation;
    Map methods; /* of which a frame has been sown by itself */
} Harvest;

/* TARGET-1: whether the frame holds a message that a node takes on trust. */
static bool is_believed(Arena *arena, const RpcFrame *frame, bool *asks_ranges)
{
    static const struct {
        const char *method;
        const ProtobufCMessageDescriptor *type;
    } posts[] = {{"raft", &envelope_batch__descriptor},
                 {"heartbeat", &heartbeat__descriptor},
                 {"misplanned-ranges", &misplanned_ranges__descriptor}};

    Bytes message = bytes_of_field(frame->message);
    for (size_t i = 0; i < COUNT_OF(posts); i++) {
        if (strcmp(frame->method, posts[i].method) == 0)
            return message_unpack(arena, posts[i].type, message) != NULL;
    }
    *asks_ranges |= strcmp(frame->method, "range-batch") == 0;
    const RangeBatch *batch =
        *asks_ranges ? message_unpack(arena, &range_batch__descriptor, message) : NULL;
    for (size_t i = 0; batch && i < batch->n_requests; i++) {
        RangeOperation operation = batch->requests[i]->operation;
        if (operation >= RANGE_OPERATION__RANGE_PUT && operation <= RANGE_OPERATION__RANGE_REVERT &&
            operation != RANGE_OPERATION__RANGE_DESCRIBE)
            return true;
    }
    return false;
}

static void collect_frames(void *context, NodeId from, NodeId to, Bytes bytes)
{
    Harvest *harvest = context;
    Arena *arena = harvest->seeds->arena;
    const RpcFrame *frame = message_unpack(arena, &rpc_frame__descriptor, bytes);
    MapEntry *method = map_entry(&harvest->methods, bytes_of_text(frame->method));
    if (!method->value) {
        Buffer alone = {.arena = arena};
        wire_append_bytes(&alone, 1, bytes);
        seeds_add(harvest->seeds, buffer_bytes(&alone));
        method->value = harvest;
    }
    if (from == TESTBED_GATEWAY && to == RECEIVER && frame->is_from_caller)
        wire_append_bytes(&harvest->conversation, 1, bytes);
}

/* With a frame of each method, and with all that the gateway asks of the node for each query. */
static void sow_frames(Seeds *seeds)
{
    Arena *arena = seeds->arena;
    Testbed *testbed = testbed_get(arena);
    Harvest harvest = {seeds, {.arena = arena}, {.arena = arena}};
    simulator_tap(testbed->simulator, collect_frames, &harvest);
    TextList queries = testbed_queries(arena);
    EACH(sql, queries) {
        harvest.conversation.size = 0;
        testbed_execute(testbed, arena, *sql);
        seeds_add(seeds, buffer_bytes(&harvest.conversation));
    }
    simulator_tap(testbed->simulator, NULL, NULL);
}

/* TARGET-11 */
static bool run_frames(Arena *arena, Bytes input)
{
    static size_t input_count;
    WireFieldList fields;
    if (!wire_split(arena, input, &fields))
        return false;
    if (++input_count % INPUTS_PER_TESTBED == 0)
        testbed_discard();
    Testbed *testbed = testbed_get(arena);

    bool has_taken_any = false;
    bool asks_ranges = false;
    EACH(field, fields) {
        const RpcFrame *frame = message_unpack(arena, &rpc_frame__descriptor, field->bytes);
        if (frame && is_believed(arena, frame, &asks_ranges))
            continue;
        uint64_t trace = simulator_trace_hash(testbed->simulator);
        bool is_taken =
            simulator_deliver(testbed->simulator, TESTBED_GATEWAY, RECEIVER, field->bytes);
        ASSERT(is_taken ? frame != NULL : simulator_trace_hash(testbed->simulator) == trace);
        has_taken_any |= is_taken;
    }
    require_success(simulator_run_for(testbed->simulator, arena, TESTBED_PATIENCE));
    simulator_hang_up(testbed->simulator, TESTBED_GATEWAY, RECEIVER);
    testbed_settle(testbed, arena);
    return has_taken_any;
}

const FuzzTarget frame_target = {"frame", FORM_PROTOBUF, 4096, 1000, sow_frames, run_frames};
