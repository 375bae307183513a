/* The oracle for all that was said on one connection. See spec/protocol-tests.md. */
#pragma once

#include "harness/oracle/episode.h"
#include "server/pgwire/message.h"

typedef struct SentMessage {
    Message message; /* the first is the start-up packet */
    size_t part;     /* the rows of all parts must be the same; 0 if it belongs to none */
} SentMessage;

typedef struct Transcript {
    LIST(SentMessage) requests;
    LIST(Message) replies;
    size_t part_count;
    bool has_ended; /* the connection has, so any tail of the replies may be missing */
} Transcript;

/*
 * Holds the replies to the protocol's grammar, and the parts to each other. NULL if all is well.
 * `*compared` gets the number of results in the parts that were compared.
 */
const Anomaly *transcript_judge(Arena *arena, const Transcript *transcript, uint64_t *compared);

/* What an ErrorResponse says. It borrows from the reply. */
Error reply_error(Message reply, bool *is_fatal);
