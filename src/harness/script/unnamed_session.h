/*
 * The session of the records that name none. It moves from gateway to gateway between transactions,
 * and hides faults: see "Retries" in spec/test-files.md.
 */
#pragma once

#include "harness/script/client.h"
#include "harness/script/script.h"

typedef struct UnnamedSession UnnamedSession;

UnnamedSession *unnamed_session_create(Cluster *cluster, Arena *arena);
Client *unnamed_session_client(const UnnamedSession *session);

/* Has the client carry out the record, and waits for the end. */
typedef Outcome RecordSender(Client *client, Arena *arena, const Record *record, uint64_t label);

typedef struct Request {
    const Record *record;
    RecordSender *send;
    NodeId gateway; /* to try first, outside a transaction */
    DistributionMode distribution;
} Request;

Outcome unnamed_session_run(UnnamedSession *session, Arena *arena, Request request);
