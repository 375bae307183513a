/* The clients of a `check append` on the target, each on a connection of its own. */
#pragma once

#include "harness/conform/remote_session.h"
#include "harness/script/interleaving.h"

/* Where a statement stands among those of its `check`. Both count from 0. */
typedef struct Utterance {
    size_t client;
    size_t statement;
} Utterance;

typedef LIST(Utterance) UtteranceList;

typedef struct RemoteRound {
    Outcome outcome;      /* with its log, and an anomaly unless the level permits the history */
    const char *incident; /* the symptom, if the target hung or dropped a connection; or NULL */
    UtteranceList order;  /* in which the statements were sent */
} RemoteRound;

/* `reader` reads the table before and after. What comes of it is in `arena`. */
RemoteRound remote_round_play(Arena *arena, Venue *venue, RemoteSession *reader,
                              const Record *check, Isolation isolation);
