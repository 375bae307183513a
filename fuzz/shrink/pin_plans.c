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

static void propose_set_for_clients(Proposals *proposals, size_t check, const char *statement)
{
    Arena *arena = proposals->arena;
    Sketch *sketch = propose(proposals, 1);
    for (size_t i = sketch_round_start(proposals->base, check); sketch && i < check; i++) {
        ClientLineList lines = client_lines_read(arena, &sketch->blocks.items[i]);
        ClientLineList longer = {0};
        APPEND(arena, &longer, {.statement = statement});
        EACH(line, lines)
            APPEND(arena, &longer, *line);
        client_lines_write(arena, &sketch->blocks.items[i], longer);
    }
}

/* For the session of the block that fails, and before the directives that are meant for that. */
static void propose_set(Proposals *proposals, const char *name, const char *value)
{
    Arena *arena = proposals->arena;
    const Sketch *base = proposals->base;
    size_t block = MIN(proposals->failing_block, base->blocks.count - 1);
    const char *statement = arena_format(arena, "SET %s = %s", name, value);
    if (phrase_is(base->blocks.items[block].header, "check"))
        propose_set_for_clients(proposals, block, statement);
    const char *address = base->blocks.items[block].address;
    Sketch *sketch = block_is_statement(&base->blocks.items[block]) && !phrase_is(address, "await")
                         ? propose(proposals, 1)
                         : NULL;
    if (!sketch)
        return;
    block = sketch_scene_start(base, block);
    sketch_insert(arena, sketch, block, (Block){address, "statement ok", statement, ""});
}

void vary_plans(Proposals *proposals, const Testimony *testimony)
{
    (void)testimony;
    for (size_t i = 0; i < COUNT_OF(planner_settings); i++) {
        TextList choices = setting_choices(proposals->arena, setting_find(planner_settings[i]));
        for (size_t choice = 1; choice < choices.count; choice++) /* the first is the default */
            propose_set(proposals, planner_settings[i], choices.items[choice]);
    }
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        propose_set(proposals, "disabled_rules", rivals[i]);
}
