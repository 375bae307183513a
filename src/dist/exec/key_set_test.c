#include "dist/exec/key_set.h"

#include "base/base_fixture.h"

enum {
    KEY_COUNT = 50000
};

static Bytes key_number(Arena *arena, int number)
{
    return bytes_of_text(arena_format(arena, "%0*d", number % 9, number));
}

/* MEMORY-16 */
static void it_has_what_was_added_in_little_room(void **state)
{
    Arena *arena = *state;
    KeySet set = {.arena = arena_create_child(arena)};
    for (int i = 0; i < KEY_COUNT; i++) {
        assert_false(key_set_has(&set, key_number(arena, 2 * i)));
        key_set_add(&set, key_number(arena, 2 * i));
        key_set_add(&set, key_number(arena, i / 2 * 2));
    }
    assert_int_equal(set.count, KEY_COUNT);
    for (int i = 0; i < 2 * KEY_COUNT; i++)
        assert_int_equal(key_set_has(&set, key_number(arena, i)), i % 2 == 0);
    assert_in_range(arena_size(set.arena), 0, 32 * KEY_COUNT);
}

static void keys_may_be_empty_or_long(void **state)
{
    KeySet set = {.arena = *state};
    const uint8_t *zeros = NEW_ARRAY(set.arena, uint8_t, UINT16_MAX);
    for (size_t size = 0; size <= UINT16_MAX; size = 2 * size + 1)
        key_set_add(&set, (Bytes){zeros, size});
    for (size_t size = 0; size <= UINT16_MAX; size = 2 * size + 1) {
        assert_true(key_set_has(&set, (Bytes){zeros, size}));
        assert_false(size > 1 && key_set_has(&set, (Bytes){zeros, size - 1}));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(it_has_what_was_added_in_little_room),
                                       ARENA_TEST(keys_may_be_empty_or_long)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
