/* The invariants, cut into parts that each rest on events of their own. */
#pragma once

enum {
    FIRST_OF_REPLICATION = 20,
    LAST_INVARIANT = 28,
};

typedef enum Part {
    PART_TILING,
    PART_READERS,
    PART_ONE_FLOW,
    PART_REQUESTS,
    PART_SHAPE,
    PART_STREAM_ENDS,
    PART_STREAM_TYPES,
    PART_START_ORDER,
    PART_QUEUE,
    PART_SLOTS,
    PART_IN_SLOT,
    PART_LIFE,
    PART_HEADER,
    PART_ATTACHING,
    PART_HANDSHAKES,
    PART_DRAIN,
    PART_STREAM_END,
    PART_PROCESSOR_END,
    PART_BATCHES,
    PART_MERGING,
    PART_HASHING,
    PART_WAITING,
    PART_LIMIT,
    PART_REPORTS,
    PART_POSTS,
    PART_STREAM_SUCCESS,
    PART_ROWS_SUCCESS,
    PART_FLOW_END,
    PART_AFTER_PROCESSORS,
    PART_AFTER_STREAMS,
    PART_SLOT_FREED,
    PART_PLAN_END,
    PART_ELECTIONS,
    PART_LEADER_LOG,
    PART_LOG_MATCHING,
    PART_COMMITTING,
    PART_DURABILITY,
    PART_APPLYING,
    PART_COMMANDS,
    PART_READS,
    PART_TIMESTAMPS,
    PART_COUNT,
} Part;

typedef struct PartDefinition {
    int invariant;

    /*
     * The events without which its checks mean nothing, as "KIND:FIELD,FIELD", with blanks between
     * them. "KIND?" need not occur. The fields that say what an event is about go without saying.
     */
    const char *needs;
} PartDefinition;

extern const PartDefinition part_definitions[PART_COUNT];
