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
    MOVE_PERCENT = 40,
};

static int draw_victim(Draft *draft, int gateway, int last_victim)
{
    int victim = 0;
    do
        victim = draw(draft, 1, (int)draft->node_count);
    while (victim == gateway || victim == last_victim);
    return victim;
}

/* The victim is lost in the course of joining a range, or of taking over its lease. */
static void write_interrupted_move(Draft *draft, const char *table, int key, int victim)
{
    draft_line(draft, "%s",
               draw_format(draft,
                           "\ncrash n%d at={(members-changing, step=promote);replica-seeded;"
                           "members-changing} optional",
                           victim));
    draft_line(draft, "move %s key=%d to=%d optional", table, key, victim);
}

/* UPHEAVAL-2. A fault with no stated end lapses with the statement, just as the next one begins. */
void outages_write(Draft *draft, const char *table, int last_key, const char *write)
{
    if (draft->faults == FAULTS_NONE || draft->node_count < FEWEST_NODES)
        return;
    int gateway = draw(draft, 1, (int)draft->node_count);
    draft_line(draft, "\ncalm\n\nsession survivor gateway=%d", gateway);
    for (int left = draw(draft, FEWEST_OUTAGES, MOST_OUTAGES), victim = 0; left > 0; left--) {
        victim = draw_victim(draft, gateway, victim);
        if (draw_chance(draft, MOVE_PERCENT))
            write_interrupted_move(draft, table, draw(draft, 1, last_key), victim);
        else
            draft_line(
                draft, "%s",
                draw_format(draft, "\n{crash;partition;partition;pause} n%d optional", victim));
        draft_line(draft, "\nsleep 10s\n\non survivor within=20s\nstatement ok\n%s", write);
    }
}
