/* PostgreSQL's advanced regular expressions as trees, whose leaves are in PCRE2's syntax. */
#pragma once

#include "sql/expr/regex.h"

enum {
    REPEAT_WITHOUT_END = INT32_MAX
};

typedef enum RegexKind {
    REGEX_CHARACTER,  /* one that `text` matches */
    REGEX_CONSTRAINT, /* `text`, which matches no characters */
    REGEX_LOOKAROUND, /* `text` opens it, before the one part */
    REGEX_REFERENCE,  /* `text` matches what an earlier capture did */
    REGEX_CAPTURE,    /* the one part, as capture `number` */
    REGEX_REPEAT,     /* the one part, from `least` to `most` times */
    REGEX_SEQUENCE,
    REGEX_CHOICE,
} RegexKind;

/* Which match a node takes when it could take several. One with no preference has one length. */
typedef enum Preference {
    PREFERS_NOTHING = 0,
    PREFERS_LONGEST = 1,
    PREFERS_SHORTEST = 2,
    PREFERS_BOTH = PREFERS_LONGEST | PREFERS_SHORTEST,
} Preference;

typedef struct RegexNode RegexNode;
typedef LIST(RegexNode *) RegexNodeList;

struct RegexNode {
    RegexKind kind;
    const char *text;
    RegexNodeList parts;
    size_t number;
    int32_t least;
    int32_t most;
    Preference preference;

    /* Derived by regex_node_new, for the node and everything in it. */
    Preference preferences;
    bool has_capture;
    bool has_optional_capture; /* one that a match may leave unset */
    bool has_loop;
    bool may_be_empty;

    /* For the matcher. */
    struct RegexProgram *program;
    RegexNodeList pieces;
};

typedef struct RegexTree {
    RegexNode *root;
    size_t capture_count;
    bool has_reference;
    bool has_lookaround;
    bool ignores_case;
} RegexTree;

/* A copy of `shape` with the derived fields filled in, and the preference if it has none. */
RegexNode *regex_node_new(Arena *arena, RegexNode shape);

/* `operand` from `least` to `most` times. */
RegexNode *regex_repeat_new(Arena *arena, RegexNode *operand, int32_t least, int32_t most,
                            Preference preference);

/* The node in PCRE2's syntax. Each turn of a loop calls out, with the number 0. */
void regex_node_format(Buffer *out, const RegexNode *node);

Error *regex_parse(Arena *arena, Bytes pattern, RegexOptions options, RegexTree *tree);

/* 2201B */
Error *regex_invalid(Arena *arena, const char *problem);

/*
 * For regex_parse: what stands for one character. Each takes from the front of `*rest`, which for
 * an escape or a bracket expression starts after the backslash or the bracket.
 */
Error *regex_read_escaped_character(Arena *arena, Bytes *rest, uint32_t *code_point);
Error *regex_read_brackets(Arena *arena, Bytes *rest, RegexOptions options, const char **text);
bool regex_read_class_escape(Arena *arena, Bytes *rest, const char **text);
const char *regex_literal(Arena *arena, uint32_t code_point, RegexOptions options);
