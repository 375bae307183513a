/* Records on the target, with the sessions and connections that they open. */
#pragma once

#include "harness/conform/venue.h"
#include "harness/script/interleaving.h"
#include "harness/script/judge.h"

typedef struct RemoteRun RemoteRun;

typedef struct RunRules {
    bool ignores_wording; /* an error is judged by its SQLSTATE alone */
    Isolation isolation;  /* whose anomalies an `interleave` accepts */
} RunRules;

/* It has an arena of its own under `parent`. Destroying it cancels what it runs, and logs out. */
RemoteRun *remote_run_create(Arena *parent, Venue *venue, RunRules rules);
void remote_run_destroy(RemoteRun *run);

/* False for a record that is about Orrery itself. */
bool remote_run_performs(const Record *record);

/* Performs a record, leaves what it did in `outcome`, and judges that. */
Judgement remote_run_judge(RemoteRun *run, Arena *arena, const Record *record, Outcome *outcome);

/* SQL in the unnamed session. `types` are a query's letters; with NULL every value is text. */
Outcome remote_run_execute(RemoteRun *run, Arena *arena, const char *sql, const char *types);

void remote_run_forget_labels(RemoteRun *run);

/* A statement has outlasted the timeout, or a signal has come. The run can only be destroyed. */
bool remote_run_has_stalled(const RemoteRun *run);

bool remote_run_has_lost_session(const RemoteRun *run);

/* Of the unnamed session. */
bool remote_run_is_in_transaction(const RemoteRun *run);
