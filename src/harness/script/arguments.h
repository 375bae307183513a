/*
 * The rest of a directive's first line: `word key=value key=(value, value)`. An error gives only
 * the cause, and the reader adds the file and the line.
 */
#pragma once

#include "harness/script/script.h"

/* An error for a file that breaks the format. */
#define MALFORMED(arena, ...) error_new(arena, SQLSTATE_SYNTAX_ERROR, __VA_ARGS__)

typedef struct Arguments {
    Arena *arena;
    const Script *script;
    BytesList words; /* those without a key */
    bool first_word_is_quoted;
    Map values; /* a BytesList for each key that is given */
} Arguments;

/* `keys` names those allowed besides `spec`, with blanks between them. */
Error *arguments_read(Arena *arena, const Script *script, Bytes rest, const char *keys,
                      Arguments *arguments);

/* Unless there are just so many words, an error that shows the directive's `form`. */
Error *arguments_expect_words(const Arguments *arguments, size_t count, const char *form);

/* The first word as SQL would take it for a name: in lower case, unless in double quotes. */
const char *arguments_relation_name(const Arguments *arguments);

bool argument_is_given(const Arguments *arguments, const char *key);
BytesList argument_values(const Arguments *arguments, const char *key);

/* Each of these leaves its result alone if the key is not given. */
Error *argument_text(const Arguments *arguments, const char *key, const char **text);
Error *argument_number(const Arguments *arguments, const char *key, uint64_t least, uint64_t most,
                       uint64_t *number);
Error *argument_duration(const Arguments *arguments, const char *key, Nanoseconds *duration);
Error *argument_node(const Arguments *arguments, const char *key, NodeId *node);
Error *argument_nodes(const Arguments *arguments, const char *key, IndexList *nodes);

/* The value's position among `names`. */
Error *argument_choice(const Arguments *arguments, const char *key, TextList names,
                       size_t *position);

/* `2` or `n2` */
Error *word_read_node(const Arguments *arguments, Bytes word, NodeId *node);

/* `250ms`: a positive whole number of us, ms, s, m or h, up to a day. */
Error *word_read_duration(const Arguments *arguments, Bytes word, Nanoseconds *duration);
