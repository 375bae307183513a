/* A forked process that does one job, and what it leaves for its parent however it ends. */
#pragma once

#include <signal.h>
#include <stdio.h>

#include "base/error.h"

typedef enum WorkerStream {
    WORKER_DIAGNOSTICS, /* the worker's standard error */
    WORKER_RESULTS,
    WORKER_TRACE,
    WORKER_STREAM_COUNT,
} WorkerStream;

typedef struct Worker {
    uint64_t job;
    void *shared; /* zeroed memory that both processes see */
    size_t shared_bytes;
    FILE *streams[WORKER_STREAM_COUNT]; /* unbuffered for the worker; rewound for the parent */
    pid_t process;                      /* 0 unless it is running */
    int wait_status;
} Worker;

typedef void WorkerFunction(void *context, const Worker *worker);

/* The signals that a parent of workers keeps blocked, and takes only between its steps. */
typedef struct WorkerSignals {
    sigset_t awaited;
    sigset_t original_mask;
} WorkerSignals;

WorkerSignals worker_signals_block(void);
void worker_signals_restore(const WorkerSignals *signals);

/*
 * Waits until a worker may have ended, or for a fifth of a second. Returns 0, or else whichever of
 * SIGINT, SIGTERM and SIGHUP has come.
 */
int worker_signals_await(const WorkerSignals *signals);

/* The caller has set `job` and `shared_bytes`, and must close the worker even after a failure. */
Error *worker_fork(Arena *arena, Worker *worker, const WorkerSignals *signals, WorkerFunction *work,
                   void *context);

/* Does not wait. */
bool worker_has_ended(Worker *worker);

/* Kills it if it is running. What it has left can then be read. */
void worker_stop(Worker *worker);

/* Stops it, frees what it has left, and zeroes it. Accepts a zeroed one. */
void worker_close(Worker *worker);
