/*
 * The events in which a replica tells what it has stored, promised and decided. They are all that
 * the invariants of replication see: spec/invariants.md.
 */
#pragma once

#include "kv/range/replica.h"

/* What it found on its disk, or was created with. */
void testify_loaded(const Replica *replica, const RaftSetup *setup);

/* Once the work's vote and entries are durable. */
void testify_stored(const Replica *replica, const RaftWork *work);

/* As the messages leave. */
void testify_sent(Replica *replica, RaftMessageList messages);

/* Before the first message of its term. */
void testify_elected(const Replica *replica);

/* After any call that may let a leader commit, with the commit index from before the call. */
void testify_committed(const Replica *replica, uint64_t old_index);

/* Before anything else is done for a work. */
void testify_learned(const Replica *replica, const RaftWork *work);

void testify_proposed(const Replica *replica, const RangeCommand *command, uint64_t index);
void testify_solo_write(const Replica *replica, const RangeRequest *request);

/* `command` is NULL for the entry that opens a term. */
void testify_applied(const Replica *replica, const RaftEntry *entry, const RangeCommand *command);

/* A read has arrived, which is any request that the log does not carry. Returns its number. */
uint64_t testify_read_started(const Replica *replica, const RangeRequest *request);
void testify_read_served(const Replica *replica, const RangeRequest *request, uint64_t number);
