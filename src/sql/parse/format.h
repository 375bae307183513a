/* The pieces of the printer; private to this folder. */
#pragma once

#include "sql/parse/ddl.h"
#include "sql/parse/parse.h"

/* These three write the keywords and their subject, or nothing if there is none. */
void format_clause(Buffer *out, const char *keywords, const Syntax *syntax);
void format_optional_name(Buffer *out, const char *keywords, const char *name);
void format_name_list(Buffer *out, const char *keywords, TextList names);

void format_table_name(Buffer *out, TableName table);

/* As type_format, but always in a spelling that means the same type. */
void declared_type_format(Buffer *out, Type type);

/* [1] or [1:2], or for an empty list nothing. */
void subscripts_format(Buffer *out, SyntaxList subscripts);

/* Both write a comma before every item but the first. */
void separator_format(Buffer *out, size_t index);
void syntax_list_format(Buffer *out, SyntaxList list);

/* All that follows a call's operands, from their closing bracket or the ORDER BY before it. */
void call_clauses_format(Buffer *out, const Syntax *call);

/* These write nothing for an empty list. */
void window_clause_format(Buffer *out, const Select *select);
void order_format(Buffer *out, const char *keywords, OrderItemList items);
void items_format(Buffer *out, const char *keywords, SelectItemList items);
void from_format(Buffer *out, const char *keywords, FromList from);

void with_format(Buffer *out, const With *with);
void select_format(Buffer *out, const Select *select);
void write_statement_format(Buffer *out, const Statement *statement);
void transaction_control_format(Buffer *out, const Statement *statement);
void session_statement_format(Buffer *out, const Statement *statement);
void copy_format(Buffer *out, const Statement *statement);
void ddl_format(Buffer *out, const Ddl *ddl);

void format_if(Buffer *out, bool condition, const char *words);
void format_role(Buffer *out, const char *keywords, RoleName role);

/* format_table.c */
void table_elements_format(Buffer *out, const Ddl *create_table);
void key_columns_format(Buffer *out, const IndexDefinition *index);
void alteration_format(Buffer *out, const Alteration *alteration);

/* Writes `before` ahead of each option but RESTART. */
void sequence_options_format(Buffer *out, const char *before, const SequenceOptions *options);

/* As in "TABLE". */
const char *object_kind_keyword(ObjectKind kind);

typedef struct RoleAttributeWords {
    RoleAttribute attribute;
    const char *keyword;
    const char *option; /* the grammar's name for it */
} RoleAttributeWords;

enum {
    ROLE_ATTRIBUTE_COUNT = 7
};

extern const RoleAttributeWords role_attribute_words[ROLE_ATTRIBUTE_COUNT];
