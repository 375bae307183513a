/* Puts what a record did to its expectation and to every oracle that the run has asked for. */
#pragma once

#include "harness/script/model_check.h"

/* ORACLE-15 */
typedef struct CheckCounts {
    uint64_t statements; /* whose outcome some oracle has compared with something */
    uint64_t queries;    /* `query` records that no fault has ended */
    uint64_t valid;      /* those of them that succeeded */
    uint64_t with_rows;
} CheckCounts;

void check_counts_add(CheckCounts *total, CheckCounts more);

typedef struct Assessment {
    Judgement judgement;
    bool has_oracle_objected; /* whatever the file expects */
    RulingCounts rulings;
    OracleSet compared; /* the model aside */
    CheckCounts counts;
} Assessment;

/* The judges of one run. */
typedef struct Bench {
    Driver *driver;
    OracleSet oracles;
    ModelCheck *model; /* or NULL */
    Map labels;
} Bench;

/* It lives in the driver's arena. */
Bench bench_create(Driver *driver);

/* Every record that is performed must be passed in turn, before the next. May run the cluster. */
Assessment bench_judge(Bench *bench, Arena *arena, const Record *record, const Outcome *outcome);
