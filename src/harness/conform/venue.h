/* Where a file's records run on the target: how its sessions log in, and what its names become. */
#pragma once

#include "harness/conform/target.h"

typedef struct Venue Venue;

/* The first member of whatever provides it. */
struct Venue {
    const Target *target;
    const char *word;     /* of the file's, which never reaches the target */
    const char *stand_in; /* as long as the word, so that positions and lengths hold */
    bool is_prefix;       /* the word stands at the start of names, and not alone */

    /* As target_connect, by the file's names. NULL means the usual user, or database. */
    Error *(*log_in)(Venue *venue, Arena *arena, const char *user, const char *database,
                     PGconn **connection);

    /* Whether that session's statement, which has run for so long, waits for another session. */
    bool (*sees_blocked)(Venue *venue, Arena *arena, const PGconn *connection, uint64_t busy_ms);
};

/* A copy in which the word has become its stand-in, and the reverse. */
const char *venue_disguise(const Venue *venue, Arena *arena, const char *text);
const char *venue_reveal(const Venue *venue, Arena *arena, const char *text);

/* Whether `word` stands alone in the text, in any case. The text may be NULL. */
bool text_has_word(const char *text, const char *word);

/* Characters drawn from the alphabet by the system's chance. */
const char *random_text(Arena *arena, const char *alphabet, size_t count);

#define SMALL_LETTERS "abcdefghijklmnopqrstuvwxyz"
