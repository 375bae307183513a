/* A test file in a form that is easy to edit. It has no comments, and no records that are skipped.
 */
#pragma once

#include "fuzz/shrink/phrase.h"
#include "harness/script/script.h"

/* The text of one record. No part is NULL, and none ends in a line break. */
typedef struct Block {
    const char *address; /* its `on` or `await` line */
    const char *header;
    const char *sql;
    const char *expected; /* from `----` on */
} Block;

/* Texts are shared among sketches, so an edit replaces them and never writes to them. */
typedef struct Sketch {
    const char *cluster; /* the whole line, which states the nodes and no seed */
    LIST(Block) blocks;  /* each is at the position of its record in the sketch's text */
} Sketch;

Sketch sketch_of_script(Arena *arena, const Script *script);
Bytes sketch_text(Arena *arena, const Sketch *sketch);

/* With a list of blocks of its own. */
Sketch *sketch_copy(Arena *arena, const Sketch *sketch);

void sketch_remove(Sketch *sketch, size_t first, size_t count);
void sketch_insert(Arena *arena, Sketch *sketch, size_t position, Block block);

/* Puts the directive before the block; or if that is a `check`, before its clients. */
void sketch_direct(Arena *arena, Sketch *sketch, size_t block, const char *directive);

/* Sets an argument of the cluster line, or with NULL removes it. */
void sketch_set(Arena *arena, Sketch *sketch, const char *key, const char *value);

/* Those that found the cluster, and those that join it later. */
uint32_t sketch_node_count(Arena *arena, const Sketch *sketch);
uint32_t sketch_added_node_count(const Sketch *sketch);

/* Whether the first word of any block is one of `names`. */
bool sketch_has(const Sketch *sketch, const char *names);

/* The first of the clients that the block runs, or else the block itself. */
size_t sketch_round_start(const Sketch *sketch, size_t block);

/* The first of those clients, and of the optional directives before them that are meant for it. */
size_t sketch_scene_start(const Sketch *sketch, size_t block);

bool block_is_statement(const Block *block); /* or a query */

/* The session that runs it, or "" for the unnamed one. */
const char *block_session(Arena *arena, const Block *block);

TextList block_lines(Arena *arena, const Block *block);

/* A line of a block's SQL, from 0. */
typedef struct Citation {
    size_t block;
    size_t line;
} Citation;

typedef LIST(Citation) CitationList;

/* Where one piece of SQL stands in `sql`: all of it, or the statement on a line of a client. */
typedef struct Site {
    size_t block;
    size_t start;
    const char *sql;
} Site;

typedef LIST(Site) SiteList;

/* From the last to the first, so that a change to one moves none of those that follow. */
SiteList sketch_sites(Arena *arena, const Sketch *sketch);
void sketch_rewrite(Arena *arena, Sketch *sketch, const Site *site, const char *sql);
