#include "fuzz/shrink/orphans.h"

#include "fuzz/shrink/tokens.h"
#include "harness/script/words.h"
#include "harness/script/workload.h"

/* The words at which any of the patterns ends. */
static TextList names_in(Arena *arena, const Sketch *sketch, const char *patterns)
{
    TextList names = {0};
    EACH(block, sketch->blocks) {
        TokenList tokens = tokens_of(arena, block->sql);
        for (size_t i = 0; i < tokens.count; i++) {
            size_t end = tokens_match_any(tokens, i, patterns);
            if (end > 0)
                APPEND(arena, &names, bytes_to_text(arena, tokens.items[end - 1].text));
        }
    }
    return names;
}

static size_t count_creations(const Sketch *sketch)
{
    size_t count = 0;
    EACH(block, sketch->blocks)
        count += sql_starts_with_any(block->sql, "CREATE");
    return count;
}

/* SHRINK-18 */
bool edit_orphans_statement(Arena *arena, const Sketch *before, const Sketch *after)
{
    if (count_creations(after) >= count_creations(before))
        return false;
    TextList had = names_in(arena, before, "CREATE TABLE _");
    TextList kept = names_in(arena, after, "CREATE TABLE _");
    TextList used = names_in(arena, after, "FROM _ | JOIN _ | INTO _ | UPDATE _ | ALTER TABLE _");
    EACH(name, had) {
        if (!texts_include(kept, *name) && texts_include(used, *name))
            return true;
    }
    return false;
}
