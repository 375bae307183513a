#include "fuzz/generate/overlaps.h"

#include "fuzz/generate/template.h"

enum {
    MOST_GATEWAYS = 3,
    HEAD_START_MS = 60, /* in which a statement gets to the step at which it stalls */
    CHANGER_FIRST_PERCENT = 20,
    LATER_TRANSACTIONS = 2,

    /* A beat has five steps, each long enough for a statement and its commit. */
    STEP_MS = 30,
    BEAT_MS = 5 * STEP_MS,
    FEWEST_BEATS = 4,
    MOST_BEATS = 7,
};

typedef struct Cast {
    Draft *draft;
    const Generator *generator;
    void *state;
} Cast;

static void start_client(const Cast *cast, int gateway)
{
    draft_line(cast->draft, "\nclient gateway=%d pause=1ms", gateway);
    if (cast->generator->write_greeting)
        cast->generator->write_greeting(cast->draft, cast->state);
}

/* One statement. A new row is in nobody's way, so its writer lives to commit. */
static void write_change_of_rows(const Cast *cast, int new_row_percent)
{
    const Generator *generator = cast->generator;
    bool is_new = !generator->write_update || draw_chance(cast->draft, new_row_percent);
    (is_new ? generator->write_new_row : generator->write_update)(cast->draft, cast->state);
}

/* Shorter and longer than the patience for a reply, a leader and a node. */
static int draw_stall_ms(Draft *draft)
{
    static const int stalls_ms[] = {150, 1500, 2500, 4000, 4000, 4000, 6000, 6000};
    return DRAW_FROM(draft, stalls_ms);
}

/* An event with `$n` for its node, or NULL for a client that idles within its transaction. */
static const char *draw_step(Draft *draft)
{
    static const char *const steps[] = {
        NULL,
        "transaction-began@$n",
        "(phase-started@$n, phase=execute)",
        "(message-sent@$n, method=range-batch, nth={2;3;4;5})",
        "plan-finished@$n",
        "transaction-validated@$n",
        "transaction-committed@$n",
    };
    static const int weights[] = {6, 2, 3, 2, 2, 5, 1};
    size_t step = draw_weighted(draft, weights, COUNT_OF(weights));
    return draft->faults == FAULTS_NONE ? NULL : steps[step];
}

static void write_stall(Draft *draft, const char *step, int gateway)
{
    const char *event = draw_around(draft, step, arena_format(draft->text.arena, "n%d", gateway));
    const char *fault = draw_chance(draft, 90) ? "suspend" : "pause";
    draft_line(draft, "\n%s for=%dms at=%s optional", fault, draw_stall_ms(draft), event);
}

static void write_stalled_writer(const Cast *cast, const char *step, int gateway, int start_ms)
{
    Draft *draft = cast->draft;
    if (step)
        write_stall(draft, step, gateway);
    draft_line(draft, "\nclient gateway=%d pause=10ms", gateway);
    draft_wait_until(draft, start_ms);
    if (!step) {
        draft_begin(draft, false);
        write_change_of_rows(cast, 70);
        draft_wait_until(draft, start_ms + draw_stall_ms(draft));
        if (draw_chance(draft, 25))
            write_change_of_rows(cast, 70);
        draft_end(draft);
    } else {
        write_change_of_rows(cast, 70);
    }
    if (cast->generator->write_greeting)
        cast->generator->write_greeting(draft, cast->state);
    for (int i = 0; i < LATER_TRANSACTIONS; i++)
        cast->generator->write_transaction(draft, cast->state);
}

/* ROUND-3 */
int overlaps_write_stalled_writers(Draft *draft, const Generator *generator, void *state,
                                   int changer)
{
    Cast cast = {draft, generator, state};
    int node_count = (int)draft->node_count;
    bool is_changer_first =
        draft->faults != FAULTS_NONE && draw_chance(draft, CHANGER_FIRST_PERCENT);
    if (is_changer_first) {
        const char *step = draw_text(draft, "{index-write-only;index-backfilled;"
                                            "transaction-began;transaction-validated}");
        draft_line(draft, "\nsuspend for=%dms at=%s@n%d optional", 2 * HEAD_START_MS, step,
                   changer);
    }
    /* At different steps, one that the change must wait for would shield the others. */
    const char *step = draw_step(draft);
    for (int i = 0; i < MAX(1, MIN(node_count - 1, MOST_GATEWAYS)); i++)
        write_stalled_writer(&cast, step, (changer + i) % node_count + 1,
                             is_changer_first ? HEAD_START_MS : 0);
    return is_changer_first ? 0 : HEAD_START_MS;
}

/* ROUND-5. A build's statement, its publication and its reader begin before its first step. */
void overlaps_write_overtakers(Draft *draft, const Generator *generator, void *state, int builder)
{
    static const char steps[] = "{(transaction-began@$n, nth={3;4;4;4;5});index-backfilled@$n}";
    Cast cast = {draft, generator, state};
    bool stalls = draft->faults != FAULTS_NONE;
    if (stalls)
        draft_line(draft, "\nsuspend for=%dms at=%s optional", 5 * HEAD_START_MS,
                   draw_around(draft, steps, arena_format(draft->text.arena, "n%d", builder)));
    for (int i = 0, count = draw(draft, 1, 2); i < count; i++) {
        start_client(&cast, (builder + i) % (int)draft->node_count + 1);
        draft_wait_until(draft, stalls ? 2 * HEAD_START_MS : 0);
        for (int left = draw(draft, 2, 3); left > 0; left--)
            generator->write_update(draft, state);
    }
}

/* Its intents are there for all of each beat. */
static void write_holder(const Cast *cast, int beats)
{
    Draft *draft = cast->draft;
    start_client(cast, draw(draft, 1, (int)draft->node_count));
    for (int beat = 0; beat < beats; beat++) {
        draft_wait_until(draft, beat * BEAT_MS);
        draft_begin(draft, false);
        for (int left = draw(draft, 1, 3); left > 0; left--)
            write_change_of_rows(cast, 30);
        draft_wait_until(draft, (beat + 1) * BEAT_MS - STEP_MS / 3);
        draft_end(draft);
    }
}

/* It commits before the idlers read, which parts their snapshot from the holder's, and after. */
static void write_intruder(const Cast *cast, int beats)
{
    Draft *draft = cast->draft;
    start_client(cast, draw(draft, 1, (int)draft->node_count));
    for (int beat = 0; beat < beats; beat++) {
        draft_wait_until(draft, beat * BEAT_MS + STEP_MS);
        write_change_of_rows(cast, 100);
        draft_wait_until(draft, beat * BEAT_MS + 3 * STEP_MS);
        write_change_of_rows(cast, 20);
    }
}

static void write_idler(const Cast *cast, int gateway, int beats)
{
    Draft *draft = cast->draft;
    start_client(cast, gateway);
    if (draw_chance(draft, 50))
        draft_line(draft, "SET distsql = always");
    for (int beat = 0; beat < beats; beat++) {
        draft_wait_until(draft, beat * BEAT_MS + 2 * STEP_MS);
        draft_begin(draft, false);
        cast->generator->write_read(draft, cast->state);
        draft_wait_until(draft, beat * BEAT_MS + 4 * STEP_MS);
        write_change_of_rows(cast, 70);
        draft_end(draft);
    }
}

/* Each takes its own row, and then wants the next one's. */
static void write_ring_member(const Cast *cast, int position, int size, int start_ms)
{
    draft_wait_until(cast->draft, start_ms);
    draft_begin(cast->draft, false);
    cast->generator->write_touch(cast->draft, position + 1);
    draft_wait_until(cast->draft, start_ms + STEP_MS);
    cast->generator->write_touch(cast->draft, (position + 1) % size + 1);
    draft_end(cast->draft);
}

/* ROUND-4 */
void overlaps_write_idlers(Draft *draft, const Generator *generator, void *state)
{
    Cast cast = {draft, generator, state};
    int node_count = (int)draft->node_count;
    int beats = draw(draft, FEWEST_BEATS, MOST_BEATS);
    write_holder(&cast, beats);
    write_intruder(&cast, beats);
    int first = draw(draft, 1, node_count);
    int count = MIN(node_count, MOST_GATEWAYS);
    bool ends_in_deadlock = draw_chance(draft, 30);
    for (int i = 0; i < count; i++) {
        write_idler(&cast, (first + i) % node_count + 1, beats);
        if (ends_in_deadlock)
            write_ring_member(&cast, i, count, (beats + 1) * BEAT_MS);
    }
}
