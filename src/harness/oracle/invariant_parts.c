#include "harness/oracle/invariant_parts.h"

#define WIRING "plan-started stream-wired:input,kind flow-started"

/* What the checker builds its copies of logs and commits from. */
#define LOGS                                                                                       \
    "replica-loaded:member,index,term,last vote-stored:term,for vote-granted?:term,for "           \
    "leader-elected:term,index,voters entries-stored:first,last,term "                             \
    "entries-committed:index,term,voters snapshot-installed?:index,term"
#define APPLYING LOGS " entry-applied:index,term,proposer,command"

const PartDefinition part_definitions[PART_COUNT] = {
    [PART_TILING] = {1, "span-requested:number,start,end span-assigned:start,end "
                        "spans-partitioned"},
    [PART_READERS] = {1, "span-requested:number span-assigned:to spans-partitioned:version "
                         "peer-changed:peer,oldest,version,draining peer-down?:peer peer-up?:peer"},
    [PART_ONE_FLOW] = {2, "flow-set-up flow-finished?"},
    [PART_REQUESTS] = {2, "plan-started flow-requested:to"},
    [PART_SHAPE] = {2, WIRING},
    [PART_STREAM_ENDS] = {3, WIRING},
    [PART_STREAM_TYPES] = {3, WIRING " stream-wired:types"},
    [PART_START_ORDER] = {4, "plan-started:flows flow-started flow-accepted:by"},
    [PART_QUEUE] = {5, "flow-admitted flow-queued?:room flow-refused?"},
    [PART_SLOTS] = {5, "flow-admitted:slots slot-freed"},
    [PART_IN_SLOT] = {5, "plan-started flow-admitted flow-set-up flow-finished slot-freed"},
    [PART_LIFE] = {6, "flow-set-up flow-started flow-finished"},
    [PART_HEADER] = {7, "plan-started stream-opened"},
    [PART_ATTACHING] = {7, "plan-started stream-attached stream-timed-out? stream-received?"},
    [PART_HANDSHAKES] = {8, "plan-started handshake-received:scheduled stream-attached"},
    [PART_DRAIN] = {9, "plan-started stream-drained batch-sent"},
    [PART_STREAM_END] = {10, "plan-started stream-sent"},
    [PART_PROCESSOR_END] = {10, "plan-started processor-finished"},
    [PART_BATCHES] = {11, "plan-started batch-sent:digest batch-received:digest "
                          "stream-received?:sqlstate"},
    [PART_MERGING] = {12, "plan-started rows-merged:synchronizer,input,keys"},
    [PART_HASHING] = {13, "plan-started rows-hashed:router,keys stream-wired:input flow-started"},
    [PART_WAITING] = {14, "plan-started router-blocked:fewest,depth"},
    [PART_LIMIT] = {15, "plan-started processor-finished:rows,limit"},
    [PART_REPORTS] = {16, "plan-started:reports flow-requested:to report-sent report-received:from "
                          "plan-finished?:sqlstate"},
    [PART_POSTS] = {16, "misplanned-sent:to misplanned-received:from connection-lost?:peer"},
    [PART_STREAM_SUCCESS] = {17, "plan-started stream-sent:sqlstate stream-received:sqlstate"},
    [PART_ROWS_SUCCESS] = {17, WIRING " processor-finished:outcome input-finished?:input,sqlstate "
                                      "plan-satisfied? plan-finished?:sqlstate"},
    [PART_FLOW_END] = {18, "flow-set-up flow-finished"},
    [PART_AFTER_PROCESSORS] = {18, "plan-started flow-finished stream-wired processor-finished"},
    [PART_AFTER_STREAMS] = {18, "plan-started flow-finished stream-wired:input stream-attached "
                                "stream-received"},
    [PART_SLOT_FREED] = {18, "flow-admitted slot-freed flow-queued? flow-refused?"},
    [PART_PLAN_END] = {18, "plan-started plan-finished"},
    [PART_ELECTIONS] = {20, LOGS},
    [PART_LEADER_LOG] = {21, LOGS},
    [PART_LOG_MATCHING] = {22, LOGS " entries-acknowledged?:index,term"},
    [PART_COMMITTING] = {23, LOGS},
    [PART_DURABILITY] = {24, LOGS " entries-acknowledged:index"},
    [PART_APPLYING] = {25, APPLYING " commit-learned?:index,term"},
    [PART_COMMANDS] = {26, APPLYING},
    [PART_READS] = {27, LOGS " read-served:index,timestamp,read read-started?:read "
                             "timestamp-given:timestamp,term"},
    [PART_TIMESTAMPS] = {28, "timestamp-given:timestamp,term,for"},
};
