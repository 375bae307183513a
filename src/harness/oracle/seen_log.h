/* A Raft log as an onlooker knows it: the term of each entry from a base on. */
#pragma once

#include "base/list.h"

typedef struct SeenTerm {
    int64_t first; /* the index at which the term's entries begin */
    int64_t term;
} SeenTerm;

/* Zeroed, it is the log of a replica that does not exist. */
typedef struct SeenLog {
    LIST(SeenTerm) terms; /* the first is that of the base */
    int64_t last;
} SeenLog;

/* Leaves only a base. */
void seen_log_restart(SeenLog *log, Arena *arena, int64_t index, int64_t term);

/* Replaces every entry from `first` on, which is after the base and leaves no gap. */
void seen_log_store(SeenLog *log, Arena *arena, int64_t first, int64_t last, int64_t term);

int64_t seen_log_base(const SeenLog *log);

/* 0 before the base and after the last entry. */
int64_t seen_log_term(const SeenLog *log, int64_t index);

/* The next index at which seen_log_term may change, or INT64_MAX. The log has an end. */
int64_t seen_log_next_term(const SeenLog *log, int64_t index);

/* What lies before the base is taken to be held, since only committed entries get there. */
bool seen_log_holds(const SeenLog *log, int64_t index, int64_t term);

/* Whether the owner of `voter` may vote for the owner of `candidate`. */
bool seen_log_may_elect(const SeenLog *voter, const SeenLog *candidate);
