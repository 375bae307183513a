#include "base/base_fixture.h"

#include "dist/flow/spill_block.h"
#include "sql/types/types_fixture.h"

static Bytes finish(Arena *arena, BlockBuilder *builder)
{
    Buffer out = {.arena = arena};
    block_builder_finish(builder, &out);
    return buffer_bytes(&out);
}

static Bytes encode(Arena *arena, const Batch *batch)
{
    return finish(arena, block_builder_of(arena, batch));
}

static void assert_survives(Arena *arena, const Batch *batch, TypeIdList types)
{
    Bytes bytes = encode(arena, batch);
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

static TypeIdList all_types(Arena *arena)
{
    TypeIdList types = {0};
    for (TypeId type = 0; type < TYPE_ID_COUNT; type++)
        APPEND(arena, &types, type);
    return types;
}

static Batch *random_batch(Arena *arena, RandomStream *random, size_t row_count)
{
    Batch *batch = batch_create(arena, all_types(arena), row_count);
    for (TypeId type = 0; type < TYPE_ID_COUNT; type++) {
        for (size_t row = 0; row < row_count; row++)
            vector_set(&batch->columns[type], row, test_random_value(arena, random, type));
    }
    return batch;
}

/* MEMORY-21 */
static void values_of_every_type_come_back(void **state)
{
    RandomStream random = {.seed = 1};
    for (size_t row_count = 0; row_count < 40; row_count++)
        assert_survives(*state, random_batch(*state, &random, row_count), all_types(*state));
    assert_survives(*state, &(Batch){.row_count = 1000}, (TypeIdList){0});
}

/* MEMORY-21: what a null row holds widens nothing. */
static void integers_take_the_bytes_of_the_widest(void **state)
{
    TypeIdList types = {&(TypeId){TYPE_BIGINT}, .count = 1};
    Batch *batch = batch_create(*state, types, 100);
    batch->columns[0].nulls[0] = true;
    batch->columns[0].integers[0] = INT64_MAX;
    size_t size_of_zeros = encode(*state, batch).size;
    for (size_t bits = 1; bits < 64; bits++) {
        batch->columns[0].integers[7] = -(INT64_MAX >> (63 - bits)) - 1;
        assert_int_equal(encode(*state, batch).size,
                         size_of_zeros + batch->row_count * (bits / 8 + 1));
        assert_survives(*state, batch, types);
    }
}

/* MEMORY-21: wider words and the first nulls come late, and the builder has made other blocks. */
static void a_block_does_not_depend_on_how_its_rows_came(void **state)
{
    RandomStream random = {.seed = 2};
    BlockBuilder *builder = block_builder_create(*state, all_types(*state));
    for (int block = 0; block < 200; block++) {
        const Batch *batch = random_batch(*state, &random, 9);
        IndexList chosen = {0};
        for (uint64_t shares = random_below(&random, 8); shares > 0; shares--) {
            size_t first = chosen.count;
            for (uint64_t count = 1 + random_below(&random, 3); count > 0; count--)
                APPEND(*state, &chosen, (uint32_t)random_below(&random, batch->row_count));
            block_builder_add(builder, batch,
                              (Selection){chosen.items + first, chosen.count - first});
        }
        const Batch *all = batch_gather(*state, batch, (Selection){chosen.items, chosen.count});
        assert_true(bytes_equal(finish(*state, builder), encode(*state, all)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(values_of_every_type_come_back),
        ARENA_TEST(integers_take_the_bytes_of_the_widest),
        ARENA_TEST(a_block_does_not_depend_on_how_its_rows_came),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
