/* All that a plan depends on besides the bound query. */
#pragma once

#include "sql/catalog/statistics.h"

enum {
    MAX_RULES = 128
};

/* Holds no pointer, so that settings can be copied by value. */
typedef struct RuleSet {
    bool has[MAX_RULES]; /* by position in rule_list */
} RuleSet;

/* 22023, with no change, for a name that no rule has or whose rule cannot be turned off. */
Error *rule_set_of_names(Arena *arena, TextList names, RuleSet *set);

/* A rule of that name must exist. */
void rule_set_add(Arena *arena, RuleSet *set, const char *name);

/* Zeroed is the defaults. */
typedef struct OptimizerOptions {
    StatisticsSource statistics; /* with none, no table has any */
    RuleSet disabled;
} OptimizerOptions;
