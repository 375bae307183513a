/* Tells the checker short stories of one range, in which only the last event may be wrong. */
#include <stdlib.h>
#include <string.h>

#include "harness/oracle/invariants.h"
#include "harness/script/script_fixture.h"
#include "harness/script/words.h"

enum {
    NODES = 3,
    MOST_FIELDS = 8,
};

/* n1 leads term 2, and n2 has stored and acknowledged its first entry. */
static const char prologue[] = "1 replica-loaded member=1 index=1 term=1 last=1;"
                               "2 replica-loaded member=2 index=1 term=1 last=1;"
                               "3 replica-loaded member=3 index=1 term=1 last=1;"
                               "1 vote-stored term=2 for=1;"
                               "2 vote-stored term=2 for=1;"
                               "1 leader-elected term=2 index=2 voters=1,2,3;"
                               "1 entries-stored first=2 last=2 term=2;"
                               "2 entries-stored first=2 last=2 term=2;"
                               "2 entries-acknowledged index=2 term=2;";

#define COMMITTED "1 entries-committed index=2 term=2 voters=1,2,3;"

/* n1 alone has an entry at 3, and n2 leads term 3 with another there. */
#define DIVERGED                                                                                   \
    COMMITTED "1 entries-stored first=3 last=3 term=2;"                                            \
              "2 vote-stored term=3 for=2;"                                                        \
              "3 vote-stored term=3 for=2;"                                                        \
              "2 leader-elected term=3 index=3 voters=1,2,3;"                                      \
              "2 entries-stored first=3 last=3 term=3;"

/* n1 leads again, and has given its old entry to n3. */
#define FIGURE_8                                                                                   \
    DIVERGED "1 vote-stored term=4 for=1;"                                                         \
             "3 vote-stored term=4 for=1;"                                                         \
             "1 leader-elected term=4 index=4 voters=1,2,3;"                                       \
             "1 entries-stored first=4 last=4 term=4;"                                             \
             "3 entries-stored first=2 last=3 term=2;"

#define APPLIED                                                                                    \
    COMMITTED "1 entries-stored first=3 last=4 term=2;"                                            \
              "2 entries-stored first=3 last=4 term=2;"                                            \
              "1 entries-committed index=4 term=2 voters=1,2,3;"                                   \
              "1 entry-applied index=2 term=2 proposer=0 command=0;"                               \
              "1 entry-applied index=3 term=2 proposer=1 command=7;"

#define GIVEN "1 timestamp-given timestamp=5 term=2 for=commit;"

typedef struct Story {
    int invariant; /* that its last event breaks; or 0 */
    const char *events;
} Story;

/* INVARIANT-20, INVARIANT-21, INVARIANT-22, INVARIANT-23, INVARIANT-24, INVARIANT-25, INVARIANT-26,
 * INVARIANT-27, INVARIANT-28 */
static const Story stories[] = {
    {20, "2 vote-stored term=2 for=3"},
    {0, "2 replica-loaded member=9 index=1 term=1 last=1;2 vote-stored term=2 for=3"},
    {20, "1 leader-elected term=2 index=3 voters=1,2,3"},
    {20, "2 vote-stored term=3 for=2;2 leader-elected term=3 index=3 voters=1,2,3"},
    {20, "2 vote-granted term=2 for=3"},
    {0, "3 vote-stored term=3 for=3;3 replica-loaded member=9 index=1 term=1 last=1;"
        "2 vote-stored term=3 for=2;3 vote-stored term=3 for=2;"
        "2 leader-elected term=3 index=3 voters=1,2,3"},
    {0, "2 vote-stored term=3 for=2;3 vote-stored term=4 for=3;3 vote-granted term=3 for=2;"
        "2 leader-elected term=3 index=3 voters=1,2,3"},
    {21, COMMITTED "2 vote-stored term=3 for=3;3 vote-stored term=3 for=3;"
                   "3 leader-elected term=3 index=2 voters=1,2,3"},
    {22, "3 entries-acknowledged index=2 term=2"},
    {22, "3 entries-stored first=3 last=3 term=2"},
    {22, "2 entries-stored first=3 last=3 term=3"},
    {0, "2 vote-stored term=3 for=2;2 entries-stored first=3 last=3 term=3"},
    {22, DIVERGED "1 entries-acknowledged index=3 term=3"},
    {22, DIVERGED "1 entries-stored first=4 last=4 term=3"},
    {0, DIVERGED "1 entries-stored first=3 last=4 term=3;1 entries-acknowledged index=4 term=3"},
    {23, "1 entries-stored first=3 last=3 term=2;1 entries-committed index=3 term=2 voters=1,2,3"},
    {23, FIGURE_8 "1 entries-committed index=3 term=4 voters=1,2,3"},
    {0, FIGURE_8 "3 entries-stored first=4 last=4 term=4;"
                 "1 entries-committed index=4 term=4 voters=1,2,3"},
    {24, COMMITTED "2 replica-loaded member=2 index=1 term=1 last=1"},
    {24, COMMITTED "2 snapshot-installed index=1 term=1"},
    {0, COMMITTED "2 replica-loaded member=9 index=1 term=1 last=1"},
    {0, "2 replica-loaded member=2 index=1 term=1 last=2;" COMMITTED},
    {25, "2 commit-learned index=2 term=2"},
    {25, "3 snapshot-installed index=2 term=2"},
    {25, DIVERGED "1 entry-applied index=3 term=2 proposer=1 command=1"},
    {25, APPLIED "2 entry-applied index=3 term=2 proposer=1 command=8"},
    {26, APPLIED "1 entry-applied index=4 term=2 proposer=1 command=7"},
    {0, APPLIED "2 entry-applied index=3 term=2 proposer=1 command=7"},
    {27, COMMITTED GIVEN "3 read-served index=1 timestamp=5 read=0"},
    {0, GIVEN COMMITTED "3 read-served index=1 timestamp=5 read=0"},
    {27, COMMITTED "3 read-started read=1;3 read-served index=1 timestamp=0 read=1"},
    {0, "3 read-started read=1;" COMMITTED "3 read-served index=1 timestamp=0 read=1"},
    {28, GIVEN "2 timestamp-given timestamp=5 term=3 for=commit"},
    {28, GIVEN "1 timestamp-given timestamp=4 term=2 for=snapshot"},
    {0, GIVEN "2 timestamp-given timestamp=4 term=1 for=snapshot"},
};

/* `line` is a node, a kind and fields. */
static void tell(Invariants *invariants, Arena *arena, Bytes line, uint64_t id)
{
    EventField fields[MOST_FIELDS] = {NUMBER_FIELD("range", 4)};
    Event event = {id, .node = take_until(&line, ' ').data[0] - '0', .fields = fields, 1};
    event.kind = bytes_to_text(arena, take_until(&line, ' '));
    while (line.size > 0) {
        Bytes value = take_until(&line, ' ');
        const char *name = bytes_to_text(arena, take_until(&value, '='));
        fields[event.field_count++] = (EventField){
            name, .number = strtol(bytes_to_text(arena, value), NULL, 10), .bytes = value};
    }
    invariants_observe(invariants, &event);
}

static void each_story_ends_as_it_should(void **state)
{
    Arena *arena = *state;
    for (size_t i = 0; i < COUNT_OF(stories); i++) {
        Invariants *invariants = invariants_create(arena, NODES);
        Bytes rest = bytes_of_text(arena_format(arena, "%s%s", prologue, stories[i].events));
        int count = 0;
        while (rest.size > 0)
            tell(invariants, arena, take_until(&rest, ';'), (uint64_t)++count);

        const Error *violation = invariants_violation(invariants);
        const char *expected =
            arena_format(arena, "INVARIANT-%d is broken at event %d,", stories[i].invariant, count);
        if (stories[i].invariant ? !violation || !strstr(violation->message, expected)
                                 : !!violation)
            fail_msg("%s\n%s", stories[i].events,
                     violation ? violation->message : "breaks nothing");
        assert_int_equal(invariants_forbid_going_on(invariants), stories[i].invariant != 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_story_ends_as_it_should),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
