/*
 * Runs a case that states no results on the target. The model judges its statements, and the
 * history checker its clients. See spec/fuzzing-engines.md.
 */
#pragma once

#include "harness/conform/remote_clients.h"
#include "harness/conform/site.h"
#include "harness/script/cases.h"
#include "harness/script/runner.h"

typedef struct Comparer Comparer;

typedef struct Difference {
    Finding finding; /* its record is NULL if there is no difference */
    bool is_incident;
    UtteranceList order; /* if that record is a `check` */
} Difference;

/* It lives in `arena`. Nothing else may use the site until it is closed. */
Comparer *comparer_create(Arena *arena, Site *site, Isolation isolation);

/* Removes what its cases have made. False if some of that may be left. */
bool comparer_close(Comparer *comparer);

/*
 * Runs the case with its set-up, up to the first difference, and adds to the tally. After a signal
 * it finds none. If all but the closing queries are as in the last case, only those run.
 */
Difference comparer_run(Comparer *comparer, Arena *arena, const Section *section, Tally *tally);

/* It runs nothing more, since the target has not come back or has kept what it should drop. */
bool comparer_is_stuck(const Comparer *comparer);

/* The former. */
bool comparer_has_lost_target(const Comparer *comparer);
