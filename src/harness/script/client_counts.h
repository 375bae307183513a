/* What concurrent clients have done. spec/campaigns.md says what each number counts. */
#pragma once

#include "base/common.h"

typedef struct ClientCounts {
    uint64_t commits;
    uint64_t writes;
    uint64_t aborts;
    uint64_t rollbacks;
    uint64_t unknown;
    uint64_t statements;
    uint64_t queries;
    uint64_t distributed;
} ClientCounts;

static inline void client_counts_add(ClientCounts *total, ClientCounts more)
{
    total->commits += more.commits;
    total->writes += more.writes;
    total->aborts += more.aborts;
    total->rollbacks += more.rollbacks;
    total->unknown += more.unknown;
    total->statements += more.statements;
    total->queries += more.queries;
    total->distributed += more.distributed;
}
