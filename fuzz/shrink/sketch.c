#include "fuzz/shrink/sketch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness/script/client_plans.h"
#include "harness/script/record_types.h"
#include "harness/script/words.h"

static const char *without_notes(Arena *arena, Bytes line)
{
    return phrase_with(arena, bytes_to_text(arena, without_leading_blanks(line)), "spec", NULL);
}

static const char *cluster_line(Arena *arena, const Script *script)
{
    const char *phrase = arena_format(arena, "cluster nodes=%u", script->node_count);
    Bytes rest = without_byte_order_mark(script->text);
    while (rest.size > 0 && (script->records.count == 0 ||
                             rest.data < script->records.items[0].source.header.data)) {
        Bytes line = take_line(&rest);
        if (!bytes_are_text(take_word(&line), "cluster") || line.size == 0)
            continue;
        const char *others = phrase_with(arena, without_notes(arena, line), "nodes", NULL);
        return phrase_with(arena, arena_format(arena, "%s %s", phrase, others), "seed", NULL);
    }
    return phrase;
}

static const char *address_of(Arena *arena, const Record *record)
{
    if (!record->session || record_is_directive(record))
        return "";
    const char *address =
        arena_format(arena, "%s %s", record->is_awaited ? "await" : "on", record->session->name);
    if (record->time_limit == 0)
        return address;
    return arena_format(arena, "%s within=%" PRId64 "us", address,
                        record->time_limit / MICROSECONDS);
}

/* TEST-94: a sketch has no `control` line, so each query names its own sort mode. */
static const char *header_of(Arena *arena, const Record *record)
{
    const Expectation *expectation = &record->expectation;
    if (record_is_directive(record))
        return without_notes(arena, record->source.header);
    if (expectation->kind != EXPECT_ROWS || expectation->sort == SORT_TIES ||
        (expectation->sort == SORT_NONE && !expectation->label))
        return bytes_to_text(arena, record->source.header);
    return arena_format(
        arena, "query %s %s%s%s%s", expectation->types, header_sort_mode_name(expectation->sort),
        expectation->has_column_names ? ",colnames" : "", expectation->label ? " " : "",
        expectation->label ? expectation->label : "");
}

static Block block_of(Arena *arena, const Record *record)
{
    Buffer expected = {.arena = arena};
    if (record->source.divider.size > 0) {
        buffer_append_text(&expected, "----");
        join_parts(&expected, split_lines(arena, record->source.block), "\n");
    }
    return (Block){
        .address = address_of(arena, record),
        .header = header_of(arena, record),
        .sql = record->is_awaited ? "" : arena_copy_text(arena, record->sql),
        .expected = buffer_text(&expected),
    };
}

Sketch sketch_of_script(Arena *arena, const Script *script)
{
    Sketch sketch = {.cluster = cluster_line(arena, script)};
    EACH(record, script->records) {
        if (!record->is_skipped)
            APPEND(arena, &sketch.blocks, block_of(arena, record));
    }
    return sketch;
}

static bool is_one_line(const Block *block)
{
    return !*block->address && !*block->sql && !*block->expected;
}

Bytes sketch_text(Arena *arena, const Sketch *sketch)
{
    Buffer text = {.arena = arena};
    buffer_format(&text, "%s\n", sketch->cluster);
    EACH(block, sketch->blocks) {
        if (block == sketch->blocks.items || !is_one_line(block) || !is_one_line(block - 1) ||
            phrase_is(block[-1].header, "check"))
            buffer_append_byte(&text, '\n');
        const char *parts[] = {block->address, block->header, block->sql, block->expected};
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            buffer_append_text(&text, parts[i]);
            buffer_append_text(&text, *parts[i] ? "\n" : "");
        }
    }
    return buffer_bytes(&text);
}

Sketch *sketch_copy(Arena *arena, const Sketch *sketch)
{
    Sketch *copy = NEW(arena, Sketch);
    *copy = (Sketch){sketch->cluster, LIST_COPY(arena, sketch->blocks)};
    return copy;
}

void sketch_remove(Sketch *sketch, size_t first, size_t count)
{
    Block *blocks = sketch->blocks.items;
    sketch->blocks.count -= count;
    memmove(blocks + first, blocks + first + count,
            (sketch->blocks.count - first) * sizeof *blocks);
}

void sketch_insert(Arena *arena, Sketch *sketch, size_t position, Block block)
{
    APPEND(arena, &sketch->blocks, block);
    Block *blocks = sketch->blocks.items;
    memmove(blocks + position + 1, blocks + position,
            (sketch->blocks.count - 1 - position) * sizeof *blocks);
    blocks[position] = block;
}

size_t sketch_round_start(const Sketch *sketch, size_t block)
{
    while (block > 0 && phrase_is(sketch->blocks.items[block - 1].header, "client"))
        block--;
    return block;
}

size_t sketch_scene_start(const Sketch *sketch, size_t block)
{
    block = sketch_round_start(sketch, block);
    while (block > 0 && phrase_is_optional(sketch->blocks.items[block - 1].header) &&
           !phrase_is(sketch->blocks.items[block - 1].header, "layout"))
        block--;
    return block;
}

void sketch_direct(Arena *arena, Sketch *sketch, size_t block, const char *directive)
{
    sketch_insert(arena, sketch, sketch_round_start(sketch, block), (Block){"", directive, "", ""});
}

void sketch_set(Arena *arena, Sketch *sketch, const char *key, const char *value)
{
    sketch->cluster = phrase_with(arena, sketch->cluster, key, value);
}

uint32_t sketch_node_count(Arena *arena, const Sketch *sketch)
{
    return (uint32_t)strtoul(phrase_value(arena, sketch->cluster, "nodes"), NULL, 10);
}

uint32_t sketch_added_node_count(const Sketch *sketch)
{
    uint32_t count = 0;
    EACH(block, sketch->blocks)
        count += phrase_is(block->header, "add-node");
    return count;
}

bool sketch_has(const Sketch *sketch, const char *names)
{
    EACH(block, sketch->blocks) {
        if (phrase_is(block->header, names))
            return true;
    }
    return false;
}

bool block_is_statement(const Block *block)
{
    return phrase_is(block->header, "statement query");
}

const char *block_session(Arena *arena, const Block *block)
{
    bool is_named_in_header = phrase_is(block->header, "session start waiting cache cancel");
    TextList words = phrase_words(arena, is_named_in_header ? block->header : block->address);
    return words.count > 1 && !strchr(words.items[1], '=') ? words.items[1] : "";
}

TextList block_lines(Arena *arena, const Block *block)
{
    TextList lines = {0};
    for (Bytes rest = bytes_of_text(block->sql); rest.size > 0;)
        APPEND(arena, &lines, bytes_to_text(arena, take_line(&rest)));
    return lines;
}

static void add_client_sites(Arena *arena, const Sketch *sketch, size_t block, SiteList *sites)
{
    TextList lines = block_lines(arena, &sketch->blocks.items[block]);
    size_t start = strlen(sketch->blocks.items[block].sql) + 1;
    for (size_t i = lines.count; i-- > 0;) {
        start -= strlen(lines.items[i]) + 1;
        Bytes rest = bytes_of_text(lines.items[i]);
        take_timing(arena, &rest, &(Timing){0});
        const char *sql = (const char *)rest.data;
        const char *guard = strstr(sql, " -- or roll back");
        APPEND(arena, sites,
               {block, start + (size_t)(sql - lines.items[i]),
                guard ? arena_format(arena, "%.*s", (int)(guard - sql), sql) : sql});
    }
}

SiteList sketch_sites(Arena *arena, const Sketch *sketch)
{
    SiteList sites = {0};
    for (size_t i = sketch->blocks.count; i-- > 0;) {
        const Block *block = &sketch->blocks.items[i];
        if (phrase_is(block->header, "client"))
            add_client_sites(arena, sketch, i, &sites);
        else if (*block->sql && !*block->expected && !phrase_is(block->header, "dialogue"))
            APPEND(arena, &sites, {i, 0, block->sql});
    }
    return sites;
}

void sketch_rewrite(Arena *arena, Sketch *sketch, const Site *site, const char *sql)
{
    Block *block = &sketch->blocks.items[site->block];
    block->sql = arena_format(arena, "%.*s%s%s", (int)site->start, block->sql, sql,
                              block->sql + site->start + strlen(site->sql));
}
