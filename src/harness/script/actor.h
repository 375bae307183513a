/* One of the concurrent clients of a `check`, working through its transactions. */
#pragma once

#include "harness/script/client_plans.h"
#include "harness/script/driver.h"

typedef struct Doubt {
    size_t transaction; /* by position in the log */
    TransactionId commit;
    uint64_t label;
    Nanoseconds began;
} Doubt;

/* What the clients of one `check` share. */
typedef struct Play {
    Driver *driver;
    Arena *arena;
    uint64_t label;
    bool expects_any_error; /* the model will judge those of SQL */
    Nanoseconds began;
    uint64_t tick; /* orders the starts and ends of transactions */
    ClientLog log;
    LIST(Doubt) doubts; /* commits that ended unknown, or were refused */
    ClientCounts counts;
    const Anomaly *anomaly; /* the first that a client met itself */
} Play;

typedef struct Actor Actor;

/* Lives in the play's arena. */
Actor *actor_create(Play *play, const ClientPlan *plan);
Client *actor_client(const Actor *actor);

/* Takes in the outcome of its statement, if that has ended. */
void actor_listen(Actor *actor);

/* Starts its next statement, if that is due. Without a node that is up, only if `is_impatient`. */
void actor_speak(Actor *actor, bool is_impatient);

bool actor_is_done(const Actor *actor);
bool actor_awaits_outcome(const Actor *actor);

/* When its next statement is due, or was. */
Nanoseconds actor_due_time(const Actor *actor);

/* When it should next be asked to speak, unless it is done; or when it sent what it awaits. */
Nanoseconds actor_wake_time(const Actor *actor);

/* The turn of the statement that it runs or will send next. It must not be done. */
uint64_t actor_turn(const Actor *actor);
