/*
 * A view and a check keep SQL text, which other sessions bind again. So that it means the same to
 * them (VIEW-7, CHECK-3), it is bound once to learn what each quoted literal means, and those that
 * depend on the session are spelled anew.
 */
#pragma once

#include "sql/bind/binder.h"

/* A binder with nothing bound yet, which notes literals. It is in the same arena. */
Binder *literals_start(const Binder *binder);

/* These three do nothing for any other binder. `text` is the literal's own, and not a copy. */
void literals_note(const Binder *binder, const Syntax *literal);
void literals_note_value(const Binder *binder, Bytes text, Type type, Value value);
void literals_note_sequence(const Binder *binder, const Syntax *literal, ObjectId sequence);

typedef enum Respelling {
    RESPELL_VIEW,  /* whose types never change, and which has its own record of names */
    RESPELL_CHECK, /* a literal gets a cast to its type, and a sequence goes by its id */
} Respelling;

/*
 * `sql` is the text that was bound, as the formatter wrote it. 0A000 for a literal that was read as
 * several types, if no one spelling suits them all.
 */
Error *literals_respell(const Binder *binder, Respelling how, const char *sql,
                        const char **respelled);

/* What stands for a sequence's name in the text of a check. */
const char *sequence_mark(Arena *arena, ObjectId sequence);
