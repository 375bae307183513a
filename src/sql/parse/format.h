/* The pieces of the printer; private to this folder. */
#pragma once

#include "sql/parse/ast.h"
#include "sql/parse/parse.h"

/* Quoted if it would not read back as itself. */
void identifier_format(Buffer *out, const char *name);

/* The name and a dot, or nothing for NULL. */
void qualifier_format(Buffer *out, const char *name);

/* As type_format, but always in a spelling that means the same type. */
void declared_type_format(Buffer *out, Type type);

/* Both write a comma before every item but the first. */
void separator_format(Buffer *out, size_t index);
void syntax_list_format(Buffer *out, SyntaxList list);

/* Both write nothing for an empty list. */
void items_format(Buffer *out, const char *keywords, SelectItemList items);
void from_format(Buffer *out, const char *keywords, FromList from);

void select_format(Buffer *out, const Select *select);
void write_statement_format(Buffer *out, const Statement *statement);
void transaction_control_format(Buffer *out, const Statement *statement);
