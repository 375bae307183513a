/* Runs the nodes of a regular expression through PCRE2, within a search's budget. */
#pragma once

#include "sql/expr/regex_tree.h"

typedef struct RegexProgram RegexProgram;
typedef struct RegexMachine RegexMachine;

struct Regex {
    Arena *arena;
    RegexTree tree;
    RegexMachine *machine;
    RegexProgram *finder; /* of the whole */
    RegexProgram *sweep;  /* of the whole after anything, or NULL until it is needed */
    Extent *captures;
    bool has_doubtful_captures;
    IndexList ends; /* a stack of the ends that are yet to be tried */
};

/* Sets up the machine and the finder. */
Error *regex_prepare(Regex *regex);

/* The leftmost match from `next_start`, at its longest or shortest. Not for back references. */
Error *regex_run_finder(RegexSearch *search, Preference preference, Extent *match);

/* Whether there is such a match, in one pass over the text. */
Error *regex_run_sweep(RegexSearch *search, bool *is_found);

/*
 * For back references: tries every way to match, or with no preference stops at the first. Sets
 * the captures, which are doubtful if several ways give the same match.
 */
Error *regex_run_backtracking(RegexSearch *search, Preference preference, Extent *match);

/* Pushes in ascending order each end, up to `limit`, of a match of the node from `start`. */
Error *regex_push_ends(RegexSearch *search, RegexNode *node, size_t start, size_t limit);
