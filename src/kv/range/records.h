/* What a node stores of its own, in one area: its id, the roster and each replica's Raft state. */
#pragma once

#include "kv/range/descriptor.h"

enum {
    RECORDS_AREA = 0
};

typedef LIST(ReplicaRecord *) ReplicaRecordList;

/* False if the store is new. */
bool records_store_id(Area records, Arena *arena, uint32_t *store);
void records_put_store_id(Area records, Arena *arena, uint32_t store);

/* Empty if none is stored. */
RosterImage *records_roster(Area records, Arena *arena);
void records_put_roster(Area records, Arena *arena, const RosterImage *roster);

ReplicaRecordList records_replicas(Area records, Arena *arena);
void records_put_replica(Area records, Arena *arena, const ReplicaRecord *record);

/* Zero if none is stored. */
RaftVote records_vote(Area records, Arena *arena, uint64_t range_id);
void records_put_vote(Area records, Arena *arena, uint64_t range_id, RaftVote vote);

RaftEntryList records_log(Area records, Arena *arena, uint64_t range_id);
void records_put_entry(Area records, Arena *arena, uint64_t range_id, const RaftEntry *entry);
void records_erase_entries(Area records, Arena *arena, uint64_t range_id, uint64_t first,
                           uint64_t last);

/* Replaces all that is stored of the range's replica by a tombstone. */
void records_bury(Area records, Arena *arena, uint64_t range_id, RaftId tombstone);

/* No member up to this one may be created here again. 0 if there is none. */
RaftId records_tombstone(Area records, Arena *arena, uint64_t range_id);
