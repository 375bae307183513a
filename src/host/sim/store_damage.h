/* What faults do to the bytes on a disk. A *.db file is a database, made of pages. */
#pragma once

#include "host/sim/cluster.h"

bool is_database_name(Bytes name);

/* Loses, keeps or tears each write that is not durable. */
void store_resolve_unsynced(Machine *machine, Unsynced unsynced);

/*
 * Flips bytes in a page, counted from 1. `key` chooses a database if `name` is NULL, and a page if
 * `page` is 0. False if there is no such file or page.
 */
bool store_corrupt(Machine *machine, const char *name, uint64_t page, uint64_t key);
