#include "harness/oracle/foreign_schema.h"

/* clang-format off */
#define FIELD(name, type) {#name, FIELD_##type}
#define COUNT(name) FIELD(name, COUNT)
#define OF_FLOW FIELD(flow, FLOW)
#define OF_STREAM OF_FLOW, FIELD(stream, STREAM)
#define OF_PROCESSOR OF_FLOW, FIELD(processor, PROCESSOR)
#define OF_RANGE FIELD(range, RANGE)

const EventSchema event_schemas[] = {
    {"peer-down", {FIELD(peer, NODE)}},
    {"peer-up", {FIELD(peer, NODE)}},
    {"peer-changed", {FIELD(peer, NODE), COUNT(oldest), COUNT(version), FIELD(draining, FLAG)}},
    {"connection-lost", {FIELD(peer, NODE)}},
    {"node-restarted", {{0}}},
    {"span-requested", {COUNT(number), FIELD(start, KEY), FIELD(end, KEY)}},
    {"span-assigned", {FIELD(start, KEY), FIELD(end, KEY), FIELD(to, NODE)}},
    {"spans-partitioned", {COUNT(version)}},
    {"plan-started", {OF_FLOW, COUNT(flows), FIELD(reports, FLAG)}},
    {"flow-requested", {OF_FLOW, FIELD(to, NODE)}},
    {"flow-queued", {OF_FLOW, COUNT(room)}},
    {"flow-refused", {OF_FLOW}},
    {"flow-admitted", {OF_FLOW, COUNT(slots)}},
    {"stream-wired", {OF_STREAM, FIELD(processor, PROCESSOR), COUNT(input), FIELD(kind, TEXT),
        FIELD(types, DIGEST)}},
    {"flow-set-up", {OF_FLOW}},
    {"flow-started", {OF_FLOW}},
    {"flow-accepted", {OF_FLOW, FIELD(by, NODE)}},
    {"processor-started", {OF_PROCESSOR}},
    {"input-finished", {OF_PROCESSOR, COUNT(input), FIELD(sqlstate, TEXT)}},
    {"processor-finished", {OF_PROCESSOR, COUNT(rows), FIELD(limit, LIMIT), FIELD(outcome, TEXT)}},
    {"rows-merged", {OF_FLOW, FIELD(synchronizer, STREAM), COUNT(input),
        FIELD(keys, SAMPLED_KEYS)}},
    {"rows-hashed", {OF_STREAM, FIELD(router, STREAM), FIELD(keys, SAMPLED_DIGESTS)}},
    {"router-blocked", {OF_FLOW, COUNT(fewest), COUNT(depth)}},
    {"stream-opened", {OF_STREAM}},
    {"handshake-received", {OF_STREAM, FIELD(scheduled, FLAG)}},
    {"batch-sent", {OF_STREAM, FIELD(digest, DIGEST)}},
    {"stream-drained", {OF_STREAM}},
    {"stream-sent", {OF_STREAM, FIELD(sqlstate, TEXT)}},
    {"stream-timed-out", {OF_STREAM}},
    {"stream-attached", {OF_STREAM}},
    {"batch-received", {OF_STREAM, FIELD(digest, DIGEST)}},
    {"stream-received", {OF_STREAM, FIELD(sqlstate, TEXT)}},
    {"flow-finished", {OF_FLOW}},
    {"slot-freed", {OF_FLOW}},
    {"misplanned-sent", {FIELD(to, NODE)}},
    {"misplanned-received", {FIELD(from, NODE)}},
    {"report-sent", {OF_FLOW}},
    {"report-received", {OF_FLOW, FIELD(from, NODE)}},
    {"plan-satisfied", {OF_FLOW}},
    {"plan-finished", {OF_FLOW, FIELD(sqlstate, TEXT)}},
    {"vote-stored", {OF_RANGE, COUNT(term), FIELD(for, NODE_OR_ZERO)}},
    {"vote-granted", {OF_RANGE, COUNT(term), FIELD(for, NODE_OR_ZERO)}},
    {"leader-elected", {OF_RANGE, COUNT(term), FIELD(index, INDEX), FIELD(voters, VOTERS)}},
    {"replica-loaded", {OF_RANGE, COUNT(member), FIELD(index, INDEX), COUNT(term),
        FIELD(last, INDEX)}},
    {"snapshot-installed", {OF_RANGE, FIELD(index, INDEX), COUNT(term)}},
    {"entries-stored", {OF_RANGE, FIELD(first, INDEX), FIELD(last, INDEX), COUNT(term)}},
    {"entries-acknowledged", {OF_RANGE, FIELD(index, INDEX), COUNT(term)}},
    {"entries-committed", {OF_RANGE, FIELD(index, INDEX), COUNT(term), FIELD(voters, VOTERS)}},
    {"commit-learned", {OF_RANGE, FIELD(index, INDEX), COUNT(term)}},
    {"entry-applied", {OF_RANGE, FIELD(index, INDEX), COUNT(term), FIELD(proposer, NODE_OR_ZERO),
        COUNT(command)}},
    {"read-started", {COUNT(read)}},
    {"read-served", {OF_RANGE, FIELD(index, INDEX), COUNT(timestamp), COUNT(read)}},
    {"timestamp-given", {COUNT(timestamp), COUNT(term), FIELD(for, TEXT)}},
};
/* clang-format on */

const size_t event_schema_count = COUNT_OF(event_schemas);

bool field_is_subject(const FieldSchema *field)
{
    return field->type == FIELD_FLOW || field->type == FIELD_RANGE ||
           field->type == FIELD_PROCESSOR || names_equal(field->name, "stream");
}
