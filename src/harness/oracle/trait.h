/* Names for the details of a statement, which are finer than its constructs. See SIGNATURE-9. */
#pragma once

#include "base/bytes.h"
#include "sql/parse/ast.h"

typedef struct Traits {
    Arena *arena;
    TextList names; /* sorted and distinct, of lower-case letters, digits and dashes */
} Traits;

void traits_note(Traits *traits, const char *name);

/* Each looks at that part alone, and not at those inside it. */
void traits_note_syntax(Traits *traits, const Syntax *syntax);
void traits_note_source(Traits *traits, const FromItem *item);
void traits_note_select(Traits *traits, const Select *select);
void traits_note_statement(Traits *traits, const Statement *statement);
