#include <string.h>

#include "fuzz/shrink/reductions.h"
#include "harness/script/words.h"

/* `count` nodes go from `first` on, and what they did falls to `heir`, as numbered afterwards. */
typedef struct Removal {
    uint32_t first;
    uint32_t count;
    uint32_t heir;
} Removal;

static uint64_t renumber(Removal removal, uint64_t node)
{
    if (node < removal.first)
        return node;
    return node < removal.first + removal.count ? removal.heir : node - removal.count;
}

/* A node is `n2` anywhere but in a key, and a bare number after the keys that take nodes. */
static const char *renumber_word(Arena *arena, const char *word, Removal removal)
{
    Buffer out = {.arena = arena};
    const char *key = "-";
    while (*word) {
        Bytes part = {(const uint8_t *)word, strcspn(word, " ,()=@")};
        word += part.size;
        if (*word == '=')
            key = bytes_to_text(arena, part);
        bool has_letter = part.size > 0 && part.data[0] == 'n';
        bool may_be_node = has_letter ? !phrase_is(key, "key split")
                                      : phrase_is(key, "gateway nodes to from on peers peer via");
        uint64_t node = 0;
        if (may_be_node && word_to_number(bytes_after(part, has_letter), &node))
            buffer_format(&out, "%s%u", has_letter ? "n" : "", (unsigned)renumber(removal, node));
        else
            buffer_append(&out, part);
        if (*word)
            buffer_append_byte(&out, (uint8_t)*word++);
    }
    return buffer_text(&out);
}

static const char *renumber_phrase(Arena *arena, const char *phrase, Removal removal)
{
    TextList words = phrase_words(arena, phrase);
    EACH(word, words)
        *word = renumber_word(arena, *word, removal);
    return texts_join(arena, words, " ");
}

static void propose_removal(Proposals *proposals, uint32_t node_count, Removal removal)
{
    Arena *arena = proposals->arena;
    Sketch *sketch = propose(proposals, removal.count);
    if (!sketch)
        return;
    sketch->cluster = renumber_phrase(arena, sketch->cluster, removal);
    sketch_set(arena, sketch, "nodes", arena_format(arena, "%u", node_count - removal.count));
    EACH(block, sketch->blocks) {
        if (!block_is_statement(block))
            block->header = renumber_phrase(arena, block->header, removal);
    }
}

/* Ids go by the order of joining, so only the first that are added can become founders. */
void drop_growth(Proposals *proposals)
{
    Arena *arena = proposals->arena;
    uint32_t founders = sketch_node_count(arena, proposals->base);
    for (uint32_t count = sketch_added_node_count(proposals->base); count > 0; count--) {
        Sketch *sketch = propose(proposals, count);
        if (!sketch)
            continue;
        sketch_set(arena, sketch, "nodes", arena_format(arena, "%u", founders + count));
        for (size_t i = 0, left = count; left > 0;) {
            if (phrase_is(sketch->blocks.items[i].header, "add-node")) {
                sketch_remove(sketch, i, 1);
                left--;
            } else {
                i++;
            }
        }
    }
}

void drop_nodes(Proposals *proposals)
{
    uint32_t count = sketch_node_count(proposals->arena, proposals->base);
    for (uint32_t kept = proposals->fewest_nodes; kept < count; kept += MAX(kept / 2, 1))
        propose_removal(proposals, count, (Removal){kept + 1, count - kept, kept});
    for (uint32_t node = count; count > proposals->fewest_nodes && node > 0; node--)
        propose_removal(proposals, count, (Removal){node, 1, 1});
}
