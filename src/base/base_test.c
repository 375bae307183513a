#include "base/base_fixture.h"

#include <malloc.h>

#include "base/bitset.h"
#include "base/buffer.h"
#include "base/map.h"
#include "base/random.h"
#include "base/sort.h"

static void an_arena_gives_back_its_children_and_blocks(void **state)
{
    (void)state;
    Heap *heap = heap_create();
    Arena *parent = arena_create(heap);
    Arena *children[3];
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        children[i] = arena_create_child(parent);
        for (size_t size = 0; size < 100000; size = 3 * size + 1)
            assert_int_equal((uintptr_t)arena_allocate(children[i], size) % 16, 0);
    }
    arena_destroy(children[1]);
    assert_true(heap_live_bytes(heap) > 0);
    arena_destroy(parent);
    assert_int_equal(heap_live_bytes(heap), 0);
    heap_destroy(heap);
}

static void a_reused_arena_is_zeroed(void **state)
{
    *NEW(*state, uint64_t) = UINT64_MAX;
    arena_reset(*state);
    assert_int_equal(*NEW(*state, uint64_t), 0);
}

static void a_copied_list_grows_apart(void **state)
{
    IndexList list = {0};
    for (uint32_t i = 0; i < 5; i++)
        APPEND(*state, &list, i);
    IndexList copy = LIST_COPY(*state, list);
    APPEND(*state, &copy, 100);
    APPEND(*state, &list, 200);
    assert_int_equal(LAST(copy), 100);
    assert_int_equal(LAST(list), 200);
    assert_int_equal(copy.items[4], 4);
}

static void keys_have_successors_and_prefix_ends(void **state)
{
    Bytes key = bytes_of_text("a\xff");
    assert_true(bytes_equal(bytes_prefix_end(*state, key), bytes_of_text("b")));
    assert_true(bytes_equal(bytes_successor(*state, key), (Bytes){(const uint8_t *)"a\xff", 3}));

    Span early = {bytes_of_text("a"), bytes_of_text("m")};
    Span late = {bytes_of_text("m"), bytes_of_text("z")};
    assert_false(span_contains(early, early.end));
    assert_true(span_contains(late, late.start));
    assert_true(span_is_empty(span_intersection(early, late)));
}

static void a_buffer_formats_and_quotes(void **state)
{
    Buffer buffer = {.arena = *state};
    buffer_indent(&buffer, 1);
    buffer_format(&buffer, "%040d ", 7);
    buffer_append_quoted(&buffer, bytes_of_text("it's"), '\'');
    assert_string_equal(buffer_text(&buffer), "  0000000000000000000000000000000000000007 'it''s'");
}

static void texts_of_any_length_are_formatted_whole(void **state)
{
    for (int length = 1; length < 600; length++) {
        Buffer buffer = {.arena = *state};
        buffer_format(&buffer, "%*d", length, 7);
        const char *text = arena_format(*state, "%*d", length, 7);
        assert_int_equal(strlen(text), length);
        assert_int_equal(text[length - 1], '7');
        assert_string_equal(buffer_text(&buffer), text);
    }
}

static void names_are_equal_by_their_text(void **state)
{
    assert_true(names_equal("flow", arena_copy_text(*state, "flow")));
    assert_false(names_equal("flow", "flows"));
    assert_false(names_equal("flow", ""));
}

static void a_map_keeps_the_order_of_insertion(void **state)
{
    static int values[1000];
    Map map = {.arena = *state};
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT_OF(values); i++)
            map_put(&map, bytes_of_text(arena_format(*state, "%zu", i)), &values[i]);
    }
    assert_int_equal(map.entries.count, COUNT_OF(values));
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        assert_ptr_equal(map.entries.items[i].value, &values[i]);
        assert_ptr_equal(map_get(&map, map.entries.items[i].key), &values[i]);
    }
    assert_null(map_get(&map, bytes_of_text("absent")));
}

static Bitset multiples_of(Arena *arena, uint32_t factor, uint32_t bound)
{
    Bitset set = {0};
    for (uint32_t member = 0; member < bound; member += factor)
        set = bitset_with(arena, set, member);
    return set;
}

static void bitsets_work_across_words(void **state)
{
    Bitset twos = multiples_of(*state, 2, 300);
    Bitset threes = multiples_of(*state, 3, 200);
    Bitset sixes = bitset_intersection(*state, twos, threes);
    assert_true(bitset_equal(sixes, multiples_of(*state, 6, 200)));
    assert_int_equal(bitset_count(bitset_union(*state, twos, threes)), 150 + 67 - 34);
    assert_true(bitset_is_empty(bitset_difference(*state, sixes, twos)));
    assert_false(bitset_is_subset(twos, threes));

    uint32_t expected = 0;
    EACH_BIT(member, sixes) {
        assert_int_equal(member, expected);
        expected += 6;
    }
    assert_int_equal(expected, 204);
}

static int compare_thousands(const void *left, const void *right, void *context)
{
    (void)context;
    return THREE_WAY(*(const uint32_t *)left / 1000, *(const uint32_t *)right / 1000);
}

static void sorting_is_stable(void **state)
{
    RandomStream random = {.seed = 1};
    IndexList numbers = {0};
    for (uint32_t position = 0; position < 999; position++)
        APPEND(*state, &numbers, (uint32_t)random_below(&random, 10) * 1000 + position);
    SORT(*state, numbers, compare_thousands, NULL);
    for (size_t i = 1; i < numbers.count; i++)
        assert_true(numbers.items[i - 1] < numbers.items[i]);
}

static void an_error_can_outlive_its_arena(void **state)
{
    Arena *brief = arena_create_child(*state);
    const Error *error = error_copy(*state, error_unsupported(brief, "the %s type", "xml"));
    arena_destroy(brief);
    assert_sqlstate(error, "0A000");
    assert_string_equal(error->message, "the xml type is not supported");
    assert_true(error_is_about_data(error));
    assert_false(error_is_about_data(error_new(*state, SQLSTATE_QUERY_CANCELED, "no")));
}

/* Each is filled, so two that overlap would show. Freeing every other one mixes new and reused. */
static void heap_blocks_hold_their_size(void **state)
{
    (void)state;
    Heap *heap = heap_create();
    uint8_t *kept = NULL;
    size_t kept_size = 0;
    for (size_t size = 1; size < 300000; size += 1 + size / 50) {
        heap_free(heap, memset(heap_allocate(heap, size), 1, size));
        uint8_t *block = memset(heap_allocate(heap, size + 1), 2, size + 1);
        assert_int_equal((uintptr_t)block % 16, 0);
        assert_true(!kept || (kept[0] == 3 && kept[kept_size - 1] == 3));
        heap_free(heap, kept);
        kept_size = size + 1;
        kept = memset(block, 3, kept_size);
        assert_int_equal(heap_live_bytes(heap), kept_size);
    }
    heap_destroy(heap);
}

static void an_absorbed_heap_leaves_no_freed_block_behind(void **state)
{
    (void)state;
    Heap *heap = heap_create();
    size_t before = mallinfo2().uordblks;
    for (size_t i = 0; i < 100; i++) {
        Heap *other = heap_create();
        heap_free(other, heap_allocate(other, 50000));
        heap_absorb(heap, other);
    }
    assert_in_range(mallinfo2().uordblks, 0, before + 50000);
    heap_destroy(heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heap_blocks_hold_their_size),
        cmocka_unit_test(an_absorbed_heap_leaves_no_freed_block_behind),
        ARENA_TEST(an_arena_gives_back_its_children_and_blocks),
        ARENA_TEST(a_reused_arena_is_zeroed),
        ARENA_TEST(a_copied_list_grows_apart),
        ARENA_TEST(keys_have_successors_and_prefix_ends),
        ARENA_TEST(a_buffer_formats_and_quotes),
        ARENA_TEST(texts_of_any_length_are_formatted_whole),
        ARENA_TEST(names_are_equal_by_their_text),
        ARENA_TEST(a_map_keeps_the_order_of_insertion),
        ARENA_TEST(bitsets_work_across_words),
        ARENA_TEST(sorting_is_stable),
        ARENA_TEST(an_error_can_outlive_its_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
