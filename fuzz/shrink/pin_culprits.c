/* Keeps of a round of clients only the transactions that were about when it went wrong. */
#include "fuzz/shrink/pin_turns.h"
#include "harness/script/workload.h"

typedef enum Circle {
    CIRCLE_CULPRITS,    /* those that the failure names, or else those that were under way at it */
    CIRCLE_BYSTANDERS,  /* and those that overlap them */
    CIRCLE_FORERUNNERS, /* and all that came before */
    CIRCLE_COUNT,
} Circle;

/* The events from a transaction's first statement to its end; empty if it never began. */
static Stretch time_of(const Speaker *speaker, Stretch transaction)
{
    Stretch time = speaker->times[transaction.start];
    for (size_t i = transaction.start; i < transaction.end; i++)
        time.end = MAX(time.end, speaker->times[i].end);
    return time;
}

static bool is_culprit(const Proposals *proposals, const Cast *cast, const Speaker *speaker,
                       Stretch transaction)
{
    if (proposals->cited.count == 0) {
        size_t last_start = 0;
        for (size_t i = 0; i < speaker->lines.count; i++)
            last_start = MAX(last_start, speaker->times[i].start);
        Stretch time = time_of(speaker, transaction);
        return time.end > 0 && time.end > last_start && time.end >= cast->last_spoken;
    }
    EACH(citation, proposals->cited) {
        if (citation->block == speaker->block && citation->line >= transaction.start &&
            citation->line < transaction.end)
            return true;
    }
    return false;
}

static Stretch time_of_culprits(const Proposals *proposals, const Cast *cast)
{
    Stretch all = {SIZE_MAX, 0};
    EACH(speaker, cast->speakers) {
        StretchList transactions = client_transactions(proposals->arena, speaker->lines);
        EACH(transaction, transactions) {
            Stretch time = time_of(speaker, *transaction);
            if (is_culprit(proposals, cast, speaker, *transaction))
                all = (Stretch){MIN(all.start, time.start), MAX(all.end, time.end)};
        }
    }
    return all;
}

/* What sets up a session stays for as long as anything else of its client does. */
static ClientLineList lines_within(const Proposals *proposals, const Cast *cast,
                                   const Speaker *speaker, Circle circle, Stretch culprits)
{
    ClientLineList kept = {0};
    size_t needed = 0;
    StretchList transactions = client_transactions(proposals->arena, speaker->lines);
    EACH(transaction, transactions) {
        Stretch time = time_of(speaker, *transaction);
        bool is_in_time = time.end > 0 && time.start < culprits.end &&
                          (circle == CIRCLE_FORERUNNERS || time.end > culprits.start);
        bool is_kept = circle == CIRCLE_CULPRITS
                           ? is_culprit(proposals, cast, speaker, *transaction)
                           : is_in_time;
        bool sets_up =
            sql_starts_with_any(speaker->lines.items[transaction->start].statement, "PREPARE SET");
        for (size_t i = transaction->start; (is_kept || sets_up) && i < transaction->end; i++)
            APPEND(proposals->arena, &kept, speaker->lines.items[i]);
        needed = is_kept ? kept.count : needed;
    }
    kept.count = needed;
    return kept;
}

static void propose_circle(Proposals *proposals, const Story *story, size_t check, Circle circle,
                           Discipline discipline)
{
    Cast cast = cast_of(proposals->arena, proposals->base, story, check, discipline);
    Stretch culprits = time_of_culprits(proposals, &cast);
    Sketch *sketch = culprits.end > 0 ? propose(proposals, 1) : NULL;
    if (!sketch)
        return;
    Cast kept = {.speakers = LIST_COPY(proposals->arena, cast.speakers), .discipline = discipline};
    for (size_t i = 0; i < cast.speakers.count; i++)
        kept.speakers.items[i].lines =
            lines_within(proposals, &cast, &cast.speakers.items[i], circle, culprits);
    cast_write(proposals->arena, sketch, &kept);
}

void keep_culprits(Proposals *proposals, const Testimony *testimony)
{
    const Story *story = &testimony->failing.items[0];
    size_t check = story_last_chapter(story, proposals->failing_block);
    if (!phrase_is(proposals->base->blocks.items[check].header, "check"))
        return;
    for (Circle circle = 0; circle < CIRCLE_COUNT; circle++) {
        for (Discipline discipline = 0; discipline < DISCIPLINE_COUNT; discipline++)
            propose_circle(proposals, story, check, circle, discipline);
    }
}
