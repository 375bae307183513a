/* Turns the changes of ranges that fault points made into directives, in the midst of a request. */
#include "fuzz/shrink/pinnings.h"
#include "fuzz/shrink/seeded_faults.h"

#define RANGE_POINTS "range/split range/merge range/move"

enum {
    MOST_KEYS = 2, /* of a table */
    MOST_REQUESTS = 4,
};

static void add_change(Arena *arena, TextList *changes, const char *change)
{
    if (!texts_include(*changes, change))
        APPEND(arena, changes, change);
}

/* The first column is mostly the key. */
static void add_splits(Arena *arena, const Block *block, TextList *changes)
{
    TokenList tokens = tokens_of(arena, block_is_statement(block) ? block->sql : "");
    StretchList rows = tokens_rows(arena, tokens);
    for (size_t i = 1; i <= MOST_KEYS && rows.count > 1; i++) {
        Stretch row = rows.items[MAX(i * (rows.count - 1) / MOST_KEYS, 1)];
        StretchList values = tokens_items(arena, tokens, tokens_inside(tokens, row.start));
        if (values.count > 0)
            add_change(arena, changes,
                       arena_format(arena, "split %.*s key=%s",
                                    BYTES_ARGUMENTS(tokens.items[2].text),
                                    tokens_text(arena, tokens, values.items[0])));
    }
}

static TextList changes_for(Arena *arena, const Sketch *sketch, const char *point)
{
    TextList changes = {0};
    EACH(block, sketch->blocks) {
        if (phrase_is(point, "range/split"))
            add_splits(arena, block, &changes);
        if (!phrase_is(block->header, "layout"))
            continue;
        const char *name = phrase_words(arena, block->header).items[1];
        TextList keys = phrase_items(arena, block->header, "split");
        for (size_t i = 0; phrase_is(point, "range/merge") && i < MIN(keys.count, MOST_KEYS); i++)
            add_change(arena, &changes,
                       arena_format(arena, "merge %s key=%s", name, keys.items[i]));
        for (uint32_t node = 1; phrase_is(point, "range/move") && node <= MOST_KEYS; node++)
            add_change(arena, &changes, arena_format(arena, "move %s to=%u", name, node));
    }
    return changes;
}

/* The fault point that the block directs, or "". */
static const char *point_of(Arena *arena, const Block *block)
{
    return phrase_is(block->header, "point") ? phrase_words(arena, block->header).items[1] : "";
}

static void drop_range_points(Arena *arena, Sketch *sketch)
{
    faults_list(arena, sketch, (TextList){0});
    for (size_t i = sketch->blocks.count; i-- > 0;) {
        if (phrase_is(point_of(arena, &sketch->blocks.items[i]), RANGE_POINTS))
            sketch_remove(sketch, i, 1);
    }
}

/* The change comes while the request is on its way, or else its answer. */
static void propose_change(Proposals *proposals, const Story *story, size_t request,
                           const char *change, bool holds_request)
{
    Arena *arena = proposals->arena;
    Sketch *sketch = propose(proposals, 1);
    if (!sketch)
        return;
    const Event *event = &story->events.items[request];
    const char *cue = story_cue(arena, story, request);
    const char *delay = holds_request
                            ? arena_format(arena, "hold message=range-batch from=n%u to=n%s",
                                           event->node, event_value(arena, event, "to"))
                            : "suspend";
    const char *answer = arena_format(arena, "(message-received@n%u, method=range-batch, from=%s)",
                                      event->node, event_value(arena, event, "to"));
    size_t block = story_block_at(story, request);
    sketch_direct(arena, sketch, block,
                  arena_format(arena, "%s at=%s for=1s optional", delay, cue));
    sketch_direct(
        arena, sketch, block + 1,
        arena_format(arena, "%s at=%s optional", change, holds_request ? "fault-struck" : answer));
    drop_range_points(arena, sketch);
}

void direct_range_changes(Proposals *proposals, const Testimony *testimony)
{
    Arena *arena = proposals->arena;
    const Story *story = &testimony->failing.items[0];
    Stretch chapter = story->chapters[story_last_chapter(story, proposals->failing_block)];
    TextList names = faults_listed(arena, proposals->base);
    EACH(block, proposals->base->blocks) {
        if (phrase_is(point_of(arena, block), RANGE_POINTS))
            add_change(arena, &names, point_of(arena, block));
    }
    EACH(name, names) {
        TextList changes = changes_for(arena, proposals->base, *name);
        size_t request_count = 0;
        for (size_t i = chapter.start; i < chapter.end && request_count < MOST_REQUESTS; i++) {
            const Event *event = &story->events.items[i];
            if (!event_is(event, "message-sent") || !event_says(event, "method", "range-batch") ||
                !event_says(event, "frame", "call"))
                continue;
            request_count++;
            EACH(change, changes) {
                propose_change(proposals, story, i, *change, true);
                propose_change(proposals, story, i, *change, false);
            }
        }
    }
}
