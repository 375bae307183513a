/* What a client knows of a transaction that it ran, and what checkers say about many of them. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef enum Ending {
    ENDED_UNKNOWN,
    ENDED_COMMITTED,
    ENDED_ABORTED,
    ENDING_COUNT,
} Ending;

typedef struct Episode {
    size_t line;      /* in its test file, which names it in explanations */
    uint64_t started; /* by any one clock that all clients share */
    uint64_t ended;
    Ending ending;
    Ending answer; /* what the cluster later said of an unknown ending, if it was asked */
} Episode;

/* The ending, or the cluster's answer where the client never learned it. */
static inline Ending episode_claim(const Episode *episode)
{
    return episode->ending == ENDED_UNKNOWN ? episode->answer : episode->ending;
}

/* What follows "which" in a sentence about the episode: "committed", for one. */
const char *episode_fate(const Episode *episode);

typedef struct Anomaly {
    const char *name;        /* a few words, the same for all of its kind */
    const char *explanation; /* sentences, one to a line */

    /* For its signature. Each may be NULL. */
    const char *symptom; /* where the name does not tell it */
    const Error *error;  /* that a client should not have got */
    const char *sql;     /* whose result was wrong */
} Anomaly;

Anomaly *anomaly_new(Arena *arena, const char *name, const char *format, ...) PRINTF_LIKE(3)
    __attribute__((returns_nonnull));

/* Returns from the calling function if `check` finds an anomaly. */
#define RULE_OUT(check)                                                                            \
    do {                                                                                           \
        const Anomaly *found_anomaly = (check);                                                    \
        if (found_anomaly)                                                                         \
            return found_anomaly;                                                                  \
    } while (0)
