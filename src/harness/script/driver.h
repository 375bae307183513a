/* What the records of one run share, and what their performers have in common. */
#pragma once

#include "harness/script/audit.h"
#include "harness/script/cue.h"
#include "harness/script/event_log.h"
#include "harness/script/flow_log.h"
#include "harness/script/oversight.h"
#include "harness/script/range_directives.h"
#include "harness/script/scatter.h"
#include "harness/script/session_directives.h"
#include "harness/script/traffic.h"
#include "harness/script/unnamed_session.h"
#include "harness/script/wire_directive.h"

typedef struct DriverOptions {
    uint64_t seed;
    FaultLevel faults;
    Schedule schedule;
    TextList bugs;            /* to plant */
    OracleSet oracles;        /* besides those that the script asks for */
    size_t knobs[KNOB_COUNT]; /* 0 leaves one to the seed */
    bool is_impatient;        /* takes a tenth of the usual spinning for a stall */
    EventObserver *observer;  /* may be NULL */
    void *observer_context;
    ReachCounts *reach;              /* may be NULL */
    const TrafficListener *listener; /* may be NULL */
} DriverOptions;

struct Driver {
    Arena *arena; /* lasts for the run */
    const Script *script;
    DriverOptions options;
    bool may_limit_memory; /* these two by the words of the script's SQL */
    bool may_call_set_config;
    Cluster *cluster;
    Simulator *simulator;
    Scatterer *scatterer;
    UnnamedSession *unnamed;
    NamedClientList named;
    LIST(Client *) maybe_busy; /* among those, so that a record need not ask them all */
    LIST(Client *) maybe_open; /* likewise, in a transaction; one may be listed twice */
    WireClientList wires;
    Traffic *traffic; /* NULL until the first `send` or `receive` */
    Oversight *oversight;
    LIST(Client *) concurrent; /* while a `check` runs them */
    Cues *cues;
    RangeChangeList range_changes;
    Audit audit;
    bool has_commit_in_doubt; /* a record got 40003, so its writes may yet appear */
    FlowLog *flow_log;        /* while a `flow` directive runs */
    EventLog *event_log;      /* from a `watch` to its `events` */
};

/* `*driver` lives in `arena`. It is set even on failure, and its cluster must be stopped. */
Error *driver_start(Arena *arena, const Script *script, const DriverOptions *options,
                    Driver **driver);

/* Whatever goes wrong around the record itself, such as a leak, is an internal error. */
Outcome driver_perform(Driver *driver, Arena *arena, const Record *record);

/* After the last record: closes the sessions, heals the cluster and asks the oracles. */
Error *driver_finish(Driver *driver, Arena *arena);

/* The rest is for performers. */

NodeId driver_choose_gateway(const Driver *driver, const Record *record);
DistributionMode driver_choose_distribution(const Driver *driver, const Record *record);

/*
 * Whether a transaction, a started statement, a directed fault, a directive that waits, a node that
 * joins or a connection of `wire` is under way. The connections of `send` records do not count.
 */
bool driver_has_work_of_own(const Driver *driver);

/* Tells the scatterer what the record's SQL may have changed. `result` is NULL after an error. */
void driver_note_changes(const Driver *driver, const Record *record, const StatementResult *result);

/* These two do nothing while the file has left something under way that they would wait for. */
Error *driver_scatter(Driver *driver, Arena *arena, const Record *record);
Error *driver_settle(Driver *driver, Arena *arena);

/* Scatters if the record's SQL reads tables, or opens a transaction that may. */
Error *driver_prepare_tables(Driver *driver, Arena *arena, const Record *record);

/* Before a fault: scatters and settles, so that what follows is the doing of the file's records. */
Error *driver_set_stage(Driver *driver, Arena *arena, const Record *record);

/* Runs the cluster for longer than a post takes, which settling does not wait for. */
Error *driver_let_news_spread(Driver *driver, Arena *arena);

/* One in force, or a directive that waits for its event. */
bool driver_has_directed_fault(const Driver *driver);

/* Whether a started statement has yet to end. */
bool driver_has_busy_session(const Driver *driver);

/* As a trigger's action, it must not run the cluster. */
typedef void CuedAction(Driver *driver, const void *details);

/* Acts at the event, or at once if that is NULL. `details` must last for the run. */
Error *driver_act_at(Driver *driver, Arena *arena, const Record *record, const EventPattern *at,
                     CuedAction *action, const void *details);

/* Performs the record with nothing in play that the seed could have changed. */
Error *driver_perform_plainly(Driver *driver, Arena *arena, const Record *record,
                              Performer *perform, Outcome *outcome);
