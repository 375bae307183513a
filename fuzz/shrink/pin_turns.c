#include "fuzz/shrink/pin_turns.h"

/* The end of a statement does not say whose it is, but its causes lead back to its start. */
static const Event *start_of(const Story *story, const Event *event)
{
    NodeId gateway = event->node;
    while (event->cause > 0 && !(event_is(event, "record-started") && event->node == gateway))
        event = &story->events.items[event->cause - 1];
    return event;
}

/* Failing that, the first speaker on the node takes it. */
static void note_end(Arena *arena, Cast *cast, const Story *story, size_t position)
{
    const Event *event = &story->events.items[position];
    const char *sql = event_value(arena, start_of(story, event), "subject");
    Speaker *best = NULL;
    EACH(speaker, cast->speakers) {
        if (!speaker->speaking || story->events.items[speaker->speaking->start].node != event->node)
            continue;
        const char *statement = speaker->lines.items[speaker->speaking - speaker->times].statement;
        if (!best || (*sql && bytes_start_with(bytes_of_text(statement), bytes_of_text(sql))))
            best = speaker;
    }
    if (best) {
        best->speaking->end = position + 1;
        best->speaking = NULL;
    }
}

static bool is_other_speaking(const Cast *cast, const Speaker *speaker)
{
    EACH(other, cast->speakers) {
        if (other != speaker && other->speaking)
            return true;
    }
    return false;
}

static void follow(Arena *arena, Cast *cast, const Story *story, Stretch chapter)
{
    uint64_t turn = 0;
    const Speaker *previous = NULL;
    bool is_racing = false;
    for (size_t i = chapter.start; i < chapter.end; i++) {
        const Event *event = &story->events.items[i];
        if (event_is(event, "record-finished"))
            note_end(arena, cast, story, i);
        if (!event_is(event, "client-spoke"))
            continue;
        size_t client = (size_t)event_number(event, "client") - 1;
        ASSERT(client < cast->speakers.count);
        Speaker *speaker = &cast->speakers.items[client];
        size_t line = (size_t)event_number(event, "statement") - 1;
        if (speaker->speaking)
            speaker->speaking->end = i;
        speaker->speaking = &speaker->times[line];
        *speaker->speaking = (Stretch){i, chapter.end};
        cast->last_spoken = i;

        bool overlaps = cast->discipline == DISCIPLINE_RACING && is_other_speaking(cast, speaker);
        turn += previous && (speaker != previous || is_racing) && !overlaps;
        is_racing = overlaps;
        previous = speaker;
        for (; cast->discipline != DISCIPLINE_AS_WRITTEN && line < speaker->lines.count; line++)
            speaker->lines.items[line].timing = (Timing){.turn = turn};
    }
}

Cast cast_of(Arena *arena, const Sketch *sketch, const Story *story, size_t check,
             Discipline discipline)
{
    Cast cast = {.discipline = discipline};
    Stretch chapter = story->chapters[check];
    size_t first = sketch_round_start(sketch, check);
    if (chapter.end == 0 ||
        event_number(&story->events.items[chapter.start], "clients") != (int64_t)(check - first))
        return cast;
    for (size_t block = first; block < check; block++) {
        ClientLineList lines = client_lines_read(arena, &sketch->blocks.items[block]);
        APPEND(arena, &cast.speakers,
               {block, lines, .times = NEW_ARRAY(arena, Stretch, lines.count)});
    }
    follow(arena, &cast, story, chapter);
    return cast;
}

void cast_write(Arena *arena, Sketch *sketch, const Cast *cast)
{
    for (size_t i = cast->speakers.count; i-- > 0;) {
        const Speaker *speaker = &cast->speakers.items[i];
        Block *client = &sketch->blocks.items[speaker->block];
        client_lines_write(arena, client, speaker->lines);
        if (cast->discipline != DISCIPLINE_AS_WRITTEN)
            client->header = phrase_with(arena, client->header, "pause", NULL);
        if (speaker->lines.count == 0)
            sketch_remove(sketch, speaker->block, 1);
    }
}

static void propose_turns(Proposals *proposals, const Story *story, size_t check,
                          Discipline discipline)
{
    Cast cast = cast_of(proposals->arena, proposals->base, story, check, discipline);
    Sketch *sketch = cast.speakers.count > 1 ? propose(proposals, 1) : NULL;
    if (sketch)
        cast_write(proposals->arena, sketch, &cast);
}

void order_clients(Proposals *proposals, const Testimony *testimony)
{
    for (size_t block = proposals->base->blocks.count; block-- > 0;) {
        if (!phrase_is(proposals->base->blocks.items[block].header, "check"))
            continue;
        EACH(story, testimony->failing) {
            propose_turns(proposals, story, block, DISCIPLINE_STRICT);
            propose_turns(proposals, story, block, DISCIPLINE_RACING);
        }
    }
}
