/* The events of one run of a sketch, and the words by which a directive could name them. */
#pragma once

#include "fuzz/shrink/lab.h"
#include "fuzz/shrink/tokens.h"
#include "harness/trace/event_class.h"

typedef struct Story {
    EventList events;
    Stretch *chapters; /* for each block, its events; empty if it has no SQL or was not reached */
    size_t chapter_count;
} Story;

typedef LIST(Story) StoryList;

/* Runs it under each seed. The events last until the arena is next reset. */
StoryList stories_record(Lab *lab, Arena *arena, const Candidate *candidate, const SeedList *seeds);

/* The block whose chapter holds the event, or else the first that begins after it, or the count. */
size_t story_block_at(const Story *story, size_t position);

/* The chapter of the block that fails; or for a failure at the end, the last. */
size_t story_last_chapter(const Story *story, size_t failing_block);

/* The field's value as a directive would give it, or "" if there is none. */
const char *event_value(Arena *arena, const Event *event, const char *name);

/*
 * Its kind, its node and the fields that mean the same under any seed, as in
 * `message-sent@n1, method=setup-flow, to=2`. NULL for those that come too often to aim at.
 */
const char *event_name(Arena *arena, const Event *event);

/* The nth event of that name, as the value of `at=`. */
const char *cue_phrase(Arena *arena, const char *name, size_t nth);

/* For a directive that stands just before the event's block. NULL if the event has no name. */
const char *story_cue(Arena *arena, const Story *story, size_t position);
