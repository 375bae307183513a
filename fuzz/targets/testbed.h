/*
 * Three live nodes with the tables of schema.sql spread over them, for the targets that need a
 * cluster. Founding one is dear, so inputs share it, and each must leave it at rest. Whatever goes
 * wrong here aborts.
 */
#pragma once

#include "host/sim/simulator.h"
#include "server/node/node.h"

enum {
    TESTBED_NODE_COUNT = 3,
    TESTBED_GATEWAY = 1,
};

/* How long the work that an input asks for may take before it is cancelled. */
#define TESTBED_PATIENCE (10 * MILLISECONDS)

typedef struct Testbed {
    Simulator *simulator;
    Node *nodes[TESTBED_NODE_COUNT + 1]; /* by id */
    EventObserver *observer;             /* may be NULL */
    void *observer_context;
} Testbed;

/* The process's one testbed, which is founded if there is none. */
Testbed *testbed_get(Arena *arena);

/* Ends it, if there is one. */
void testbed_discard(void);

/* What a task on the gateway is given. The session is a new one. */
typedef struct Visit {
    Arena *arena;
    Runtime *runtime;
    Node *node;
    Session *session;
    const void *argument;
} Visit;

typedef Error *VisitTask(const Visit *visit);

/* Gives the task's result, once the cluster is at rest again. */
Error *testbed_visit(Testbed *testbed, Arena *arena, VisitTask *task, const void *argument);

/* Runs the SQL, which must succeed, with every plan distributed. */
StatementResult testbed_execute(Testbed *testbed, Arena *arena, const char *sql);

/* TARGET-2: runs the cluster until it is at rest. Every node must be up, and hold nothing. */
void testbed_settle(Testbed *testbed, Arena *arena);

/* The paragraphs of queries.sql, which between them use every kind of processor and of router. */
TextList testbed_queries(Arena *arena);
