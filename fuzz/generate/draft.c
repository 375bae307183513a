#include "fuzz/generate/draft.h"

enum {
    MOST_SPLITS = 3,
    ROLLBACK_PERCENT = 8,
};

Draft draft_start(Arena *arena, uint64_t seed)
{
    return (Draft){.random = {.seed = seed},
                   .text = {.arena = arena},
                   .name_prefix = "",
                   .cluster_arguments = {.arena = arena}};
}

int draw(Draft *draft, int least, int most)
{
    ASSERT(least <= most);
    return least + (int)random_below(&draft->random, (uint64_t)(most - least) + 1);
}

bool draw_chance(Draft *draft, int percent)
{
    return draw(draft, 1, 100) <= percent;
}

size_t draw_weighted(Draft *draft, const int *weights, size_t count)
{
    int total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    size_t position = 0;
    for (int point = draw(draft, 1, total); point > weights[position]; position++)
        point -= weights[position];
    return position;
}

void draw_emphasis(Draft *draft, int *weights, size_t count)
{
    static const int factors[] = {0, 1, 1, 1, 3};
    for (size_t i = 1; i < count; i++)
        weights[i] *= DRAW_FROM(draft, factors);
}

void draft_cluster_argument(Draft *draft, const char *argument)
{
    buffer_format(&draft->cluster_arguments, " %s", argument);
}

void draft_line(Draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = arena_format_list(draft->text.arena, format, arguments);
    va_end(arguments);
    buffer_indent(&draft->text, draft->is_in_block);
    if (draft->wait_ms > 0)
        buffer_format(&draft->text, "%dms: ", draft->wait_ms);
    draft->wait_ms = 0;
    buffer_format(&draft->text, "%s\n", line);
}

void draft_wait_until(Draft *draft, int milliseconds)
{
    draft->wait_ms = milliseconds;
}

void draft_statement(Draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    draft_line(draft, "\nstatement ok\n%s",
               arena_format_list(draft->text.arena, format, arguments));
    va_end(arguments);
}

void draft_layout(Draft *draft, const char *table, int last_key)
{
    if (last_key < 2 || draft->node_count == 0 || draw_chance(draft, 50))
        return;
    Buffer splits = {.arena = draft->text.arena};
    Buffer nodes = {.arena = draft->text.arena};
    buffer_format(&nodes, "%d", draw(draft, 1, (int)draft->node_count));
    for (int key = 1, left = draw(draft, 1, MOST_SPLITS); left > 0 && key < last_key; left--) {
        key += draw(draft, 1, MAX(1, (last_key - key) / left));
        buffer_format(&splits, "%s%d", splits.size > 0 ? ", " : "", key);
        buffer_format(&nodes, ", %d", draw(draft, 1, (int)draft->node_count));
    }
    draft_line(draft, "\nlayout %s split=(%s) nodes=(%s)", table, buffer_text(&splits),
               buffer_text(&nodes));
}

void draft_begin(Draft *draft, bool is_read_only)
{
    draft_line(draft, "BEGIN%s", is_read_only && draw_chance(draft, 50) ? " READ ONLY" : "");
    draft->is_in_block = true;
}

void draft_end(Draft *draft)
{
    draft->is_in_block = false;
    draft_line(draft, "%s", draw_chance(draft, ROLLBACK_PERCENT) ? "ROLLBACK" : "COMMIT");
}
