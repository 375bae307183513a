/*
 * Runs numbered jobs, each in a forked process of its own, so that no job can affect another and
 * one that crashes takes nothing with it. Results are collected in the jobs' order.
 */
#pragma once

#include "harness/script/worker.h"

enum {
    MOST_WORKERS = 256,
    MOST_JOBS_AHEAD = 32, /* of a slow one, whose results come first, besides those that run */
};

/* In the parent, just before the job's fork. False if neither it nor any later job is to run. */
typedef bool JobPreparer(void *context, uint64_t job);

typedef struct WorkerPlan {
    uint64_t job_count;
    size_t parallelism;
    size_t shared_bytes;
    JobPreparer *prepare;    /* may be NULL */
    WorkerFunction *work;    /* in the worker */
    WorkerFunction *collect; /* in the parent, once the worker has ended */
    WorkerFunction *watch;   /* there too, a few times a second, for the next due; may be NULL */
    void *context;
} WorkerPlan;

/* SIGINT, SIGTERM or SIGHUP ends the workers first, and then this process as usual. */
Error *workers_run(Arena *arena, const WorkerPlan *plan);
