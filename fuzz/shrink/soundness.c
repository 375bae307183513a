#include "fuzz/shrink/soundness.h"

#include <string.h>

#include "fuzz/shrink/client_lines.h"
#include "harness/script/workload.h"

#define BLOCKING_FAULTS "partition one-way crash wipe pause hold suspend disk-error disk-full"

enum {
    NODES_TO_SURVIVE_A_WIPE = 3,
};

Freedom sketch_freedom(Arena *arena, const Sketch *sketch)
{
    Freedom freedom = FREE_TO_EDIT;
    EACH(block, sketch->blocks) {
        if (!phrase_is(block->header, "check"))
            continue;
        const char *workload = phrase_words(arena, block->header).items[1];
        if (strcmp(workload, "model") != 0)
            freedom = MIN(freedom, strcmp(workload, "append") == 0 ? FREE_TO_DROP_PARTS
                                                                   : FREE_TO_DROP_WHOLE);
    }
    return freedom;
}

/* SHRINK-6 */
void sketch_loosen(Sketch *sketch, size_t first, bool spares_plain_statements)
{
    for (size_t i = first; i < sketch->blocks.count; i++) {
        Block *block = &sketch->blocks.items[i];
        bool is_plain = !*block->address && strcmp(block->header, "statement ok") == 0;
        if (!block_is_statement(block) || (is_plain && spares_plain_statements))
            continue;
        block->header = phrase_is(block->header, "query") ? "query model" : "statement model";
        block->expected = "";
    }
}

static bool blocks_equal(const Block *left, const Block *right)
{
    return !strcmp(left->address, right->address) && !strcmp(left->header, right->header) &&
           !strcmp(left->sql, right->sql) && !strcmp(left->expected, right->expected);
}

/* A function might draw from a sequence or change a setting, and a label ties it to others. */
static bool is_plain_query(Arena *arena, const Block *block)
{
    static const char *const effects[] = {"nextval", "setval",    "set_config", "_backend",
                                          "orrery_", "advisory_", " INTO ",     ";"};
    for (size_t i = 0; i < COUNT_OF(effects); i++) {
        if (strcasestr(block->sql, effects[i]))
            return false;
    }
    return !*block->address && block_is_statement(block) &&
           sql_starts_with_any(block->sql, "SELECT VALUES") &&
           (phrase_is(block->header, "statement") || phrase_words(arena, block->header).count < 4);
}

/* SHRINK-7 */
bool sketch_only_narrows(Arena *arena, const Sketch *original, const Sketch *edited)
{
    TextList stated = phrase_words(arena, original->cluster);
    TextList restated = phrase_words(arena, edited->cluster);
    EACH(word, stated) {
        if (!texts_include(restated, *word) && strncmp(*word, "faults=", strlen("faults=")) != 0)
            return false;
    }
    EACH(block, original->blocks) { /* a script may count on the gateway that directives imply */
        bool is_scripted = !phrase_is(block->header, "statement query layout load knob");
        if (is_scripted && strcmp(original->cluster, edited->cluster) != 0)
            return false;
    }
    size_t kept = 0;
    bool is_in_transaction = false;
    EACH(block, original->blocks) {
        if (kept < edited->blocks.count && blocks_equal(block, &edited->blocks.items[kept]))
            kept++;
        else if (is_in_transaction || !is_plain_query(arena, block))
            return false;
        if (!*block->address)
            is_in_transaction = sql_opens_transaction(block->sql) ||
                                (is_in_transaction && !sql_closes_transaction(block->sql));
    }
    return kept == edited->blocks.count;
}

/* How often a record waits for its SQL while something stands in the way. */
typedef struct Exposure {
    size_t in_all;
    size_t of_last; /* such record */
    size_t to_faults;
} Exposure;

static bool is_awaited_here(const Block *block)
{
    return block_is_statement(block) || phrase_is(block->header, "check dialogue settle layout");
}

static bool is_endless_fault(Arena *arena, const Block *block)
{
    return phrase_is(block->header, BLOCKING_FAULTS) &&
           !phrase_value(arena, block->header, "for") &&
           !phrase_value(arena, block->header, "restart-after");
}

static bool removes_obstacle(Arena *arena, const Block *obstacle, const Block *block)
{
    if (!sql_opens_transaction(obstacle->sql))
        return phrase_is(block->header, "heal restart");
    return sql_closes_transaction(block->sql) &&
           strcmp(block_session(arena, block), block_session(arena, obstacle)) == 0;
}

static Exposure exposure_of(Arena *arena, const Sketch *sketch)
{
    Exposure exposure = {0};
    LIST(const Block *) obstacles = {0};
    EACH(block, sketch->blocks) {
        exposure.of_last = is_awaited_here(block) ? 0 : exposure.of_last;
        for (size_t i = obstacles.count; i-- > 0;) {
            const Block *obstacle = obstacles.items[i];
            bool is_fault = !sql_opens_transaction(obstacle->sql);
            bool is_exposed =
                is_awaited_here(block) && (is_fault || strcmp(block_session(arena, block),
                                                              block_session(arena, obstacle)) != 0);
            exposure.in_all += is_exposed;
            exposure.of_last += is_exposed;
            exposure.to_faults += is_exposed && is_fault;
            if (removes_obstacle(arena, obstacle, block) ||
                (is_awaited_here(block) && phrase_is_optional(obstacle->header)))
                REMOVE_AT(obstacles, i);
        }
        if (is_endless_fault(arena, block) ||
            (sql_opens_transaction(block->sql) && block_is_statement(block)))
            APPEND(arena, &obstacles, block);
    }
    return exposure;
}

static bool has_header(const Sketch *sketch, const char *header)
{
    EACH(block, sketch->blocks) {
        if (strcmp(block->header, header) == 0)
            return true;
    }
    return false;
}

/* SHRINK-9 */
bool edit_may_block(Arena *arena, const Sketch *before, const Sketch *after)
{
    Exposure old = exposure_of(arena, before);
    Exposure new = exposure_of(arena, after);
    if (new.in_all > old.in_all || new.of_last > old.of_last)
        return true;
    EACH(block, after->blocks) {
        bool is_grave =
            is_endless_fault(arena, block) || phrase_is(block->header, "wipe corruption");
        if (is_grave && !has_header(before, block->header))
            return true;
    }
    if (sketch_has(before, "calm") && !sketch_has(after, "calm") && sketch_has(after, "session"))
        return true;
    uint32_t node_count = sketch_node_count(arena, after) + sketch_added_node_count(after);
    return node_count < sketch_node_count(arena, before) + sketch_added_node_count(before) &&
           (new.to_faults > 0 ||
            (node_count < NODES_TO_SURVIVE_A_WIPE && sketch_has(after, "wipe corruption")));
}

/* SHRINK-10 */
Sketch *sketch_becalmed(Arena *arena, const Sketch *sketch)
{
    Sketch *calm = NEW(arena, Sketch);
    calm->cluster = "cluster nodes=1 distsql=off";
    uint64_t turn = 0;
    EACH(original, sketch->blocks) {
        Block block = *original;
        ClientLineList lines = client_lines_read(arena, &block);
        EACH(line, lines)
            line->timing = (Timing){.turn = turn};
        turn++;
        if (lines.count > 0)
            client_lines_write(arena, &block, lines);
        if (phrase_is(block.header, "client session"))
            block.header = phrase_with(arena, block.header, "gateway", NULL);
        if (phrase_is(block.header, "client"))
            block.header = phrase_with(arena, block.header, "pause", NULL);
        if (phrase_is(block.header, "statement query load session start client check"))
            APPEND(arena, &calm->blocks, block);
    }
    return calm;
}
