/*
 * The place on the target where one file runs: a database and a superuser that stand in for those
 * of a new cluster, and whatever roles and databases the file adds.
 */
#pragma once

#include "harness/conform/target.h"
#include "harness/script/script.h"

typedef struct Scratch Scratch;

/* Connects as the URL says. `*scratch` lives in `arena`, and on success must be closed. */
Error *scratch_open(Arena *arena, const Target *target, Scratch **scratch);
void scratch_close(Scratch *scratch);

/* Fails if the file could act on a role or a database that the server has of its own. */
Error *scratch_admit(Scratch *scratch, Arena *arena, const Script *script);

/* For a file that was admitted. Whether or not the first succeeds, the second must follow. */
Error *scratch_create(Scratch *scratch, Arena *arena);
Error *scratch_remove(Scratch *scratch, Arena *arena, const Script *script);

/* As target_connect, by the file's names. NULL means the superuser, or the first database. */
Error *scratch_log_in(Scratch *scratch, Arena *arena, const char *user, const char *database,
                      PGconn **connection);

/* Whether that session's statement waits for another session. */
bool scratch_sees_blocked(Scratch *scratch, Arena *arena, const PGconn *connection);

/* A copy in which the word `orrery` has become the stand-ins' name, and the reverse. */
const char *scratch_disguise(const Scratch *scratch, Arena *arena, const char *text);
const char *scratch_reveal(const Scratch *scratch, Arena *arena, const char *text);
