/* A whim means nothing on a later commit, so a plan is pinned by the settings that lead to it. */
#include "fuzz/shrink/client_lines.h"
#include "fuzz/shrink/pinnings.h"
#include "server/session/setting_table.h"

static const char *const planner_settings[] = {"distsql_exchange", "distsql_planner",
                                               "distsql_index_join"};

/* Without these, the ways that are left get their turn. */
static const char *const rivals[] = {
    "'join-by-lookup', 'join-by-merging'",
    "'join-by-lookup', 'join-by-merging', 'commute-join', 'order-joins'",
    "'join-by-lookup', 'hash-on-equalities'",
    "'join-by-merging', 'hash-on-equalities'",
    "'commute-join', 'order-joins'",
    "'scan-other-index'",
    "'constrain-scan'",
    "'group-by-streaming'",
    "'limit-by-top-k'",
};

enum {
    RIVALS_FOR_PAIRS = 2, /* the first, which leave only hash joins */
};

static void set_for_clients(Arena *arena, Sketch *sketch, size_t check, TextList statements)
{
    for (size_t i = sketch_round_start(sketch, check); i < check; i++) {
        ClientLineList lines = client_lines_read(arena, &sketch->blocks.items[i]);
        ClientLineList longer = {0};
        EACH(statement, statements)
            APPEND(arena, &longer, {.statement = *statement});
        EACH(line, lines)
            APPEND(arena, &longer, *line);
        client_lines_write(arena, &sketch->blocks.items[i], longer);
    }
}

/*
 * For the sessions of the block that fails, and before the directives that are meant for that.
 * Without whims the plan is then the same under every seed. `second` may be NULL.
 */
static void propose_sets(Proposals *proposals, const char *first, const char *second)
{
    Arena *arena = proposals->arena;
    const Sketch *base = proposals->base;
    size_t block = MIN(proposals->failing_block, base->blocks.count - 1);
    const Block *failing = &base->blocks.items[block];
    bool is_check = phrase_is(failing->header, "check");
    if (!is_check && (!block_is_statement(failing) || phrase_is(failing->address, "await")))
        return;
    Sketch *sketch = propose(proposals, 1);
    if (!sketch)
        return;
    pin_knob(arena, sketch, "best-plan-percent", "100");
    TextList statements = {0};
    APPEND(arena, &statements, first);
    if (second)
        APPEND(arena, &statements, second);
    if (is_check)
        set_for_clients(arena, sketch, block, statements);
    for (size_t i = 0; i < statements.count && !is_check; i++)
        sketch_insert(arena, sketch, sketch_scene_start(base, block),
                      (Block){failing->address, "statement ok", statements.items[i], ""});
}

static const char *disabling(Arena *arena, size_t rival)
{
    return arena_format(arena, "SET disabled_rules = %s", rivals[rival]);
}

void vary_plans(Proposals *proposals, const Testimony *testimony)
{
    (void)testimony;
    Arena *arena = proposals->arena;
    TextList settings = {0};
    for (size_t i = 0; i < COUNT_OF(planner_settings); i++) {
        TextList choices = setting_choices(arena, setting_find(planner_settings[i]));
        for (size_t choice = 1; choice < choices.count; choice++) /* the first is the default */
            APPEND(arena, &settings,
                   arena_format(arena, "SET %s = %s", planner_settings[i], choices.items[choice]));
    }
    EACH(setting, settings)
        propose_sets(proposals, *setting, NULL);
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        propose_sets(proposals, disabling(arena, i), NULL);
    EACH(setting, settings) {
        for (size_t i = 0; i < RIVALS_FOR_PAIRS; i++)
            propose_sets(proposals, *setting, disabling(arena, i));
    }
}
