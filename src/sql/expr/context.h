/* What an expression may know beyond its row. A statement has one, the same on every node. */
#pragma once

#include "proto/expr.pb-c.h"
#include "runtime/runtime.h"
#include "sql/types/conventions.h"

/* Defined in function_session.h. */
typedef struct SessionCalls SessionCalls;

typedef struct EvaluationContext {
    Conventions conventions;
    int64_t transaction_start; /* these two are timestamptz values, by the gateway's clock */
    int64_t statement_start;
    Runtime *runtime;            /* of the node that evaluates */
    const SessionCalls *session; /* NULL on any node but the gateway */
} EvaluationContext;

/* The default conventions and nothing else, for work that belongs to no session. */
extern const EvaluationContext default_context;

/* The node's clock at this moment, as a timestamptz. */
int64_t context_read_clock(const Runtime *runtime);

/* 64 bits of chance from the host. */
uint64_t context_random_bits(const EvaluationContext *context);

/* Each borrows from the other. 08P01 for a bad spec. */
ContextSpec *context_to_spec(Arena *arena, const EvaluationContext *context);
Error *context_from_spec(Runtime *runtime, Arena *arena, const ContextSpec *spec,
                         EvaluationContext *context);
