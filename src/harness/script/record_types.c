#include "harness/script/record_types.h"
#include "harness/script/cases.h"
#include "harness/script/check_record.h"
#include "harness/script/client_plans.h"
#include "harness/script/copy_record.h"
#include "harness/script/dialogue.h"

#include "harness/script/event_directives.h"
#include "harness/script/fault_directives.h"
#include "harness/script/growth_directive.h"
#include "harness/script/interleaving.h"
#include "harness/script/pace_directives.h"
#include "harness/script/range_directives.h"
#include "harness/script/session_directives.h"
#include "harness/script/sql_records.h"
#include "harness/script/traffic.h"
#include "harness/script/traffic_directives.h"
#include "harness/script/wire_directive.h"
#include "harness/script/words.h"
#include "host/sim/faults.h"

#define STAGE_TYPE(name, stage)                                                                    \
    name, sql_directive_read, stage_perform, .has_sql = true, .may_be_optional = true,             \
                                             .variant = stage

#define DISTURBANCE .may_be_optional = true, .tolerance = BEARS_NO_FAULT

#define FAULT_TYPE(name, kind) name, fault_read, fault_perform, DISTURBANCE, .variant = kind
#define RANGE_CHANGE_TYPE(name, kind)                                                              \
    name, range_change_read, range_change_perform, DISTURBANCE, .variant = kind

static const RecordType types[] = {
    {"statement", header_read_statement, statement_perform, RECORD_STATEMENT, .has_sql = true,
     .effect = EFFECT_RUNS_SQL},
    {"query", header_read_query, statement_perform, RECORD_QUERY, .has_sql = true,
     .effect = EFFECT_RUNS_SQL},
    {"load", load_read, load_perform, .finish = load_measure},
    {"copy", copy_record_read, copy_perform, .has_sql = true, .effect = EFFECT_RUNS_SQL,
     .finish = copy_record_finish},

    {"group", section_read, section_perform, .variant = SECTION_GROUP, .only_arranges = true},
    {"case", section_read, section_perform, .variant = SECTION_CASE, .only_arranges = true},
    {"need", section_read, section_perform, .variant = SECTION_NEED, .only_arranges = true},

    {STAGE_TYPE("parse", STAGE_PARSE)},
    {STAGE_TYPE("bind", STAGE_BIND)},
    {STAGE_TYPE("rules", STAGE_RULES)},
    {STAGE_TYPE("memo", STAGE_MEMO)},
    {STAGE_TYPE("opt", STAGE_OPTIMIZE)},
    {STAGE_TYPE("recommend", STAGE_RECOMMEND)},
    {STAGE_TYPE("plan", STAGE_PLAN), .tolerance = BEARS_FAULT_POINTS},
    {"flow", sql_directive_read, flow_perform, .has_sql = true, .effect = EFFECT_RUNS_SQL,
     .tolerance = BEARS_FAULT_POINTS},

    {"session", session_read, .perform = session_perform, .only_arranges = true},
    {"start", start_read, start_perform, .has_sql = true, .effect = EFFECT_CONCURRENT,
     .finish = start_note},
    {"cache", cache_read, cache_perform, .has_sql = true, .effect = EFFECT_RUNS_SQL},
    {"waiting", waiting_read, .perform = waiting_perform},
    {"cancel", cancel_read, cancel_perform, DISTURBANCE},
    {"interleave", interleave_read, interleave_perform, .has_sql = true,
     .tolerance = BEARS_NO_FAULT, .finish = interleave_read_steps, .effect = EFFECT_HIDDEN},
    {"wire", wire_read, wire_perform, .has_sql = true, .tolerance = BEARS_NO_FAULT,
     .finish = wire_read_steps, .effect = EFFECT_HIDDEN},
    {"dialogue", dialogue_read, dialogue_perform, .has_sql = true, .finish = dialogue_read_lines,
     .effect = EFFECT_HIDDEN},
    {"send", traffic_read, traffic_perform, .has_sql = true, .finish = traffic_read_steps,
     .effect = EFFECT_HIDDEN},
    {"receive", traffic_read, traffic_perform, .effect = EFFECT_HIDDEN},

    {"client", client_read, client_perform, .has_sql = true, .effect = EFFECT_CONCURRENT,
     .finish = client_read_transactions},
    {"check", check_read, check_perform, .finish = check_take_clients},

    {"layout", layout_read, layout_perform, .may_be_optional = true},
    {"add-node", add_node_read, .perform = add_node_perform},
    {"ranges", ranges_read, ranges_perform, .tolerance = BEARS_NO_FAULT},
    {RANGE_CHANGE_TYPE("split", RANGE_SPLIT)},
    {RANGE_CHANGE_TYPE("merge", RANGE_MERGE)},
    {RANGE_CHANGE_TYPE("move", RANGE_MOVE)},

    {FAULT_TYPE("delay", FAULT_DELAY)},
    {FAULT_TYPE("hold", FAULT_HOLD)},
    {FAULT_TYPE("reset", FAULT_RESET)},
    {FAULT_TYPE("lost-reply", FAULT_LOST_REPLY)},
    {FAULT_TYPE("partition", FAULT_PARTITION)},
    {FAULT_TYPE("one-way", FAULT_ONE_WAY)},
    {FAULT_TYPE("crash", FAULT_CRASH)},
    {FAULT_TYPE("pause", FAULT_PAUSE)},
    {FAULT_TYPE("clock-skew", FAULT_CLOCK_SKEW)},
    {FAULT_TYPE("clock-jump", FAULT_CLOCK_JUMP)},
    {FAULT_TYPE("disk-error", FAULT_DISK_ERROR)},
    {FAULT_TYPE("disk-full", FAULT_DISK_FULL)},
    {FAULT_TYPE("corruption", FAULT_CORRUPTION)},
    {FAULT_TYPE("wipe", FAULT_WIPE)},
    {FAULT_TYPE("drain", FAULT_DRAIN)},
    {FAULT_TYPE("suspend", FAULT_SUSPEND)},
    {FAULT_TYPE("point", FAULT_POINT)},
    {"restart", restart_read, restart_perform, DISTURBANCE},
    {"heal", heal_read, heal_perform, DISTURBANCE},

    {"watch", watch_read, watch_perform, .tolerance = BEARS_NO_FAULT, .only_arranges = true},
    {"events", events_read, .perform = events_perform},

    {"flow-version", flow_version_read, flow_version_perform, DISTURBANCE},
    {"knob", knob_read, knob_perform, .may_be_optional = true, .only_arranges = true},
    {"sleep", sleep_read, .perform = sleep_perform, .only_arranges = true},
    {"settle", settle_read, .perform = settle_perform, .only_arranges = true},
    {"calm", settle_read, .perform = calm_perform, .only_arranges = true},
};

const RecordType *record_type_find(Bytes name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (bytes_are_text(name, types[i].name))
            return &types[i];
    }
    return NULL;
}

void record_types_append_names(Arena *arena, TextList *names)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        APPEND(arena, names, types[i].name);
}
