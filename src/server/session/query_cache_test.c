#include "base/base_fixture.h"

#include "server/session/prepared.h"
#include "server/session/query_cache.h"

static Bytes key(Arena *arena, size_t number)
{
    return bytes_of_text(arena_format(arena, "SELECT %zu", number));
}

static bool keep(QueryCache *cache, Bytes fingerprint, size_t size)
{
    arena_allocate_uninitialized(query_cache_draft(cache, fingerprint)->arena, size);
    return query_cache_keep_draft(cache);
}

/* CACHE-3 */
static void the_least_recently_used_plan_makes_room(void **state)
{
    Arena *arena = *state;
    QueryCache *cache = query_cache_create(arena);
    for (size_t i = 0; i < CACHE_MAX_PLANS; i++)
        assert_true(keep(cache, key(arena, i), 0));
    assert_non_null(query_cache_find(cache, key(arena, 0)));
    assert_true(keep(cache, key(arena, CACHE_MAX_PLANS), 0));
    for (size_t i = 0; i <= CACHE_MAX_PLANS; i++)
        assert_int_equal(query_cache_find(cache, key(arena, i)) != NULL, i != 1);
}

/* CACHE-3 */
static void bytes_are_bounded_too(void **state)
{
    Arena *arena = *state;
    Arena *own = arena_create_child(arena);
    QueryCache *cache = query_cache_create(own);
    for (size_t i = 0; i < 20; i++)
        assert_true(keep(cache, key(arena, i), CACHE_MAX_BYTES / 8));
    assert_false(keep(cache, key(arena, 20), CACHE_MAX_PLAN_BYTES));
    query_cache_drop_draft(cache);
    assert_in_range(arena_size(own), CACHE_MAX_BYTES / 8 * 7, CACHE_MAX_BYTES);
    for (size_t i = 0; i <= 20; i++)
        assert_int_equal(query_cache_find(cache, key(arena, i)) != NULL, i >= 13 && i < 20);
}

/* CACHE-2 */
static void only_recent_sightings_count(void **state)
{
    Arena *arena = *state;
    QueryCache *cache = query_cache_create(arena);
    for (size_t i = 0; i <= CACHE_MAX_SIGHTINGS; i++)
        assert_false(query_cache_has_seen(cache, key(arena, i)));
    assert_true(query_cache_has_seen(cache, key(arena, 1)));
    assert_false(query_cache_has_seen(cache, key(arena, 0)));
}

static Error *prepare(PreparedSet *set, Arena *arena, const char *name, Bytes text)
{
    return prepared_add(set, arena, &(Prepared){.name = name, .text = text});
}

/* PREPARE-7 */
static void a_rewind_brings_back_what_was_settled(void **state)
{
    Arena *arena = *state;
    PreparedSet *set = prepared_set_create(arena);
    assert_ok(prepare(set, arena, "a", key(arena, 1)));
    prepared_set_settle(set);
    prepared_remove(set, NULL);
    assert_ok(prepare(set, arena, "a", key(arena, 2)));
    assert_ok(prepare(set, arena, "b", key(arena, 3)));
    prepared_set_rewind(set, 0);
    assert_true(bytes_equal(prepared_find(set, "a")->text, key(arena, 1)));
    assert_null(prepared_find(set, "b"));
}

/* PREPARE-10 */
static void prepared_statements_are_bounded_and_leave_nothing(void **state)
{
    Arena *arena = *state;
    Arena *own = arena_create_child(arena);
    PreparedSet *set = prepared_set_create(own);
    Bytes half = {arena_allocate(arena, MAX_PREPARED_BYTES / 2), MAX_PREPARED_BYTES / 2};
    assert_ok(prepare(set, arena, "a", half));
    assert_sqlstate(prepare(set, arena, "b", half), SQLSTATE_PROGRAM_LIMIT_EXCEEDED);
    for (size_t i = 0; i < 1000; i++) {
        prepared_remove(set, NULL);
        assert_ok(prepare(set, arena, arena_format(arena, "p%zu", i), key(arena, i)));
        prepared_set_settle(set);
    }
    assert_in_range(arena_size(own), 0, 4096);
}

/* PREPARE-10 */
static void prepared_statements_are_counted_too(void **state)
{
    Arena *arena = *state;
    PreparedSet *set = prepared_set_create(arena);
    for (size_t i = 0; i < MAX_PREPARED_COUNT; i++)
        assert_ok(prepare(set, arena, arena_format(arena, "p%zu", i), key(arena, i)));
    assert_sqlstate(prepare(set, arena, "last", key(arena, 0)), SQLSTATE_PROGRAM_LIMIT_EXCEEDED);
    assert_ok(prepare(set, arena, "", key(arena, 0)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_least_recently_used_plan_makes_room),
        ARENA_TEST(bytes_are_bounded_too),
        ARENA_TEST(only_recent_sightings_count),
        ARENA_TEST(a_rewind_brings_back_what_was_settled),
        ARENA_TEST(prepared_statements_are_bounded_and_leave_nothing),
        ARENA_TEST(prepared_statements_are_counted_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
