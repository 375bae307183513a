#include "server/session/prepared.h"

#include "base/base_fixture.h"

enum {
    ROUNDS = 1000
};

static void prepare(PreparedSet *set, Arena *arena, const char *name)
{
    assert_ok(prepared_add(set, arena, &(Prepared){name, .text = bytes_of_text("SELECT 1")}));
}

/* PREPARE-8. Within one text the set is not settled. */
static void removing_all_visits_no_name_of_an_earlier_removal(void **state)
{
    PreparedSet *set = prepared_set_create(*state);
    size_t visits = 0;
    for (int i = 0; i < ROUNDS; i++) {
        prepare(set, *state, arena_format(*state, "p%d", i));
        visits += prepared_set_name_count(set);
        prepared_remove(set, NULL);
    }
    assert_in_range(visits, ROUNDS, 2 * ROUNDS);
}

/* PREPARE-7 */
static void a_retry_brings_back_names_that_were_forgotten(void **state)
{
    PreparedSet *set = prepared_set_create(*state);
    prepare(set, *state, "first");
    prepare(set, *state, "second");
    size_t moment = prepared_set_now(set);
    prepared_remove(set, NULL);
    assert_int_equal(prepared_set_name_count(set), 0);
    prepare(set, *state, "third");

    prepared_set_rewind(set, moment);
    assert_non_null(prepared_find(set, "first"));
    assert_non_null(prepared_find(set, "second"));
    assert_null(prepared_find(set, "third"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(removing_all_visits_no_name_of_an_earlier_removal),
        ARENA_TEST(a_retry_brings_back_names_that_were_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
