/* What a session needs of its node, and how the node opens one. */
#pragma once

#include "dist/flow/flow_service.h"
#include "server/catalog/catalog.h"
#include "server/catalog/change_count.h"
#include "server/catalog/index_build.h"
#include "server/catalog/table_lock.h"
#include "server/session/session.h"

/* See activity.h. */
typedef struct SessionRegister SessionRegister;

/* See overseer.h. */
typedef struct Overseer Overseer;

typedef struct Services {
    Runtime *runtime;
    Kv *kv;
    FlowService *flows;
    Catalog *catalog;
    ChangeCounts *changes;
    LockTable *locks;
    BuildRegister *builds;
    SessionRegister *sessions;
    const Overseer *overseer; /* NULL unless the node is simulated */
} Services;

/* The services outlive the session. */
Session *session_open(const Services *services);
