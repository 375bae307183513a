#include "base/base_fixture.h"

#include "dist/flow/spill_block.h"
#include "sql/types/types_fixture.h"

static void assert_survives(Arena *arena, const Batch *batch, TypeIdList types)
{
    Bytes bytes = spill_block_encode(arena, batch);
    uint8_t *read = arena_allocate_uninitialized(arena, bytes.size + SPILL_BLOCK_SLACK_BYTES);
    memcpy(memset(read, 0xff, bytes.size + SPILL_BLOCK_SLACK_BYTES), bytes.data, bytes.size);
    const Batch *decoded = spill_block_decode(arena, (Bytes){read, bytes.size}, types);
    assert_int_equal(decoded->row_count, batch->row_count);
    for (size_t i = 0; i < types.count; i++) {
        for (size_t row = 0; row < batch->row_count; row++) {
            Value expected = vector_get(&batch->columns[i], row);
            Value actual = vector_get(&decoded->columns[i], row);
            assert_true(value_is_identical(types.items[i], &actual, &expected));
        }
    }
}

/* MEMORY-21 */
static void values_of_every_type_come_back(void **state)
{
    RandomStream random = {.seed = 1};
    TypeIdList types = {0};
    for (TypeId type = 0; type < TYPE_ID_COUNT; type++)
        APPEND(*state, &types, type);
    for (size_t row_count = 0; row_count < 40; row_count++) {
        Batch *batch = batch_create(*state, types, row_count);
        for (TypeId type = 0; type < TYPE_ID_COUNT; type++) {
            for (size_t row = 0; row < row_count; row++)
                vector_set(&batch->columns[type], row, test_random_value(*state, &random, type));
        }
        assert_survives(*state, batch, types);
    }
    assert_survives(*state, &(Batch){.row_count = 1000}, (TypeIdList){0});
}

/* MEMORY-21: what a null row holds widens nothing. */
static void integers_take_the_bytes_of_the_widest(void **state)
{
    TypeIdList types = {&(TypeId){TYPE_BIGINT}, .count = 1};
    Batch *batch = batch_create(*state, types, 100);
    batch->columns[0].nulls[0] = true;
    batch->columns[0].integers[0] = INT64_MAX;
    size_t size_of_zeros = spill_block_encode(*state, batch).size;
    for (size_t bits = 1; bits < 64; bits++) {
        batch->columns[0].integers[7] = -(INT64_MAX >> (63 - bits)) - 1;
        assert_int_equal(spill_block_encode(*state, batch).size,
                         size_of_zeros + batch->row_count * (bits / 8 + 1));
        assert_survives(*state, batch, types);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(values_of_every_type_come_back),
        ARENA_TEST(integers_take_the_bytes_of_the_widest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
