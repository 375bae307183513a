/* The `interleave` directive: transactions in a scripted order. See spec/isolation.md. */
#pragma once

#include "harness/script/script.h"

/* From the strongest. */
typedef enum Isolation {
    ISOLATION_SERIALIZABLE,
    ISOLATION_REPEATABLE_READ,
    ISOLATION_READ_COMMITTED,
} Isolation;

/* By Isolation: as in "read-committed". */
TextList isolation_names(void);

/* From the worst. */
TextList anomaly_names(void);

/* The clause that says which levels allow it. */
const char *anomaly_clause(Arena *arena, const char *anomaly);

HeaderReader interleave_read;
RecordFinisher interleave_read_steps;
Performer interleave_perform;

/* The sessions that play it, by their numbers. */
typedef struct Players {
    void *context;
    void (*start)(void *context, size_t player, const char *sql);
    bool (*is_busy)(void *context, size_t player);

    /* Until all that are busy are blocked, and if asked until one has ended. */
    Error *(*let_run)(void *context, Arena *arena, bool until_one_ends);
    Outcome (*outcome)(void *context, Arena *arena, size_t player);
} Players;

size_t interleaving_player_count(const Record *record);

/* The outcome has an anomaly unless the level allows what happened. */
Outcome interleaving_play(Arena *arena, const Record *record, const Players *players,
                          Isolation isolation);

/* The one of anomaly_names that the outcome shows, allowed or not. NULL for any other record. */
const char *interleaving_anomaly(const Record *record, const Outcome *outcome);
