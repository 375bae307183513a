/*
 * Every range has three voters or more and only one node is out at a time, so a majority can always
 * talk. But it includes the last victim, which has missed entries, terms or changes of members.
 */
#include "fuzz/generate/outages.h"

#include "fuzz/generate/template.h"

enum {
    FEWEST_NODES = 3,
    FEWEST_OUTAGES = 3,
    MOST_OUTAGES = 5,
    MOVE_PERCENT = 65,
    SUCCESSION_PERCENT = 60,
};

static int draw_victim(Draft *draft, int gateway, int last_victim)
{
    int victim = 0;
    do
        victim = draw(draft, 1, (int)draft->node_count);
    while (victim == gateway || victim == last_victim);
    return victim;
}

/* The victim is lost in the course of joining a range, whose leader is the next to go. */
static void write_interrupted_move(Draft *draft, const char *table, int key, int victim, int next)
{
    draft_line(draft, "\nmove %s key=%d to=%d optional", table, key, next);
    draft_line(draft, "%s",
               draw_format(draft,
                           "crash n%d at={(members-changing, step=promote);replica-seeded;"
                           "(members-changing, step=promote);(members-changing, step=promote);"
                           "members-changing} optional",
                           victim));
    draft_line(draft, "move %s key=%d to=%d optional", table, key, victim);
}

/*
 * A leader is cut off with a write in flight, and returns as its successor is lost. Either may be a
 * gateway, so the unnamed session writes. At rest, no election can come before the first fault.
 */
static void write_succession(Draft *draft, const char *table, int key, const char *write)
{
    const char *range = arena_format(draft->text.arena, "range=%s:%d", table, key);
    const char *step = draw_text(draft, "{command-proposed;command-proposed;entries-committed}");
    draft_line(draft, "\npartition at=(%s, %s) until=(leader-elected, %s) optional", step, range,
               range);
    draft_line(draft, "crash at=(leader-elected, %s) optional", range);
    draft_statement(draft, "%s", write);
    draft_line(draft, "\ncalm");
}

/* UPHEAVAL-2. A fault with no stated end lapses with the statement, just as the next one begins. */
void outages_write(Draft *draft, const char *table, int last_key, const char *write)
{
    if (draft->faults == FAULTS_NONE || draft->node_count < FEWEST_NODES)
        return;
    int gateway = draw(draft, 1, (int)draft->node_count);
    draft_line(draft, "\ncalm");
    if (draw_chance(draft, SUCCESSION_PERCENT))
        write_succession(draft, table, draw(draft, 1, last_key), write);
    draft_line(draft, "\nsession survivor gateway=%d", gateway);
    int next = draw_victim(draft, gateway, 0);
    bool has_moved = false; /* in the last outage; another move would give its victim time */
    for (int left = draw(draft, FEWEST_OUTAGES, MOST_OUTAGES); left > 0; left--) {
        int victim = next;
        next = draw_victim(draft, gateway, victim);
        has_moved = !has_moved && draw_chance(draft, MOVE_PERCENT);
        if (has_moved)
            write_interrupted_move(draft, table, draw(draft, 1, last_key), victim, next);
        else
            draft_line(
                draft, "%s",
                draw_format(draft, "\n{crash;partition;partition;pause} n%d optional", victim));
        draft_line(draft, "\nsleep 10s\n\non survivor within=20s\nstatement ok\n%s", write);
    }
}
