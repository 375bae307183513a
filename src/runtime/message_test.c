#include "runtime/message.h"

#include "base/base_fixture.h"
#include "base/buffer.h"

/* message Tree { repeated uint32 leaves = 1; Tree branch = 2; }, since this layer has none. */
typedef struct Tree {
    ProtobufCMessage base;
    size_t leaf_count;
    uint32_t *leaves;
    struct Tree *branch;
} Tree;

static const ProtobufCMessageDescriptor tree_descriptor = {
    .magic = PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC,
    .sizeof_message = sizeof(Tree),
    .n_fields = 2,
    .fields =
        (const ProtobufCFieldDescriptor[]){
            {"leaves", 1, PROTOBUF_C_LABEL_REPEATED, PROTOBUF_C_TYPE_UINT32,
             offsetof(Tree, leaf_count), .offset = offsetof(Tree, leaves)},
            {"branch", 2, PROTOBUF_C_LABEL_NONE, PROTOBUF_C_TYPE_MESSAGE,
             .offset = offsetof(Tree, branch), .descriptor = &tree_descriptor}},
    .n_field_ranges = 1,
    .field_ranges = (const ProtobufCIntRange[]){{1, 0}, {0, 2}},
};

enum {
    LEVEL_BYTES = 4
};

static Bytes nested_branches(Arena *arena, size_t depth)
{
    Buffer packed = {.arena = arena};
    for (size_t below = depth; below-- > 0;) {
        size_t size = below * LEVEL_BYTES;
        uint8_t level[LEVEL_BYTES] = {0x12, 0x80 | (uint8_t)size, 0x80 | (uint8_t)(size >> 7),
                                      (uint8_t)(size >> 14)};
        buffer_append(&packed, (Bytes){level, sizeof level});
    }
    return buffer_bytes(&packed);
}

/* RUN-12 */
static void nesting_has_a_limit(void **state)
{
    size_t depth = 0;
    for (const Tree *tree = message_unpack(*state, &tree_descriptor, nested_branches(*state, 4999));
         tree; tree = tree->branch)
        depth++;
    assert_int_equal(depth, 5000);
    assert_null(message_unpack(*state, &tree_descriptor, nested_branches(*state, 5000)));
    assert_null(message_unpack(*state, &tree_descriptor, nested_branches(*state, 400000)));
}

static Bytes branch_in_parts(Arena *arena, size_t count)
{
    Buffer packed = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        buffer_append_text(&packed, "\x12\x02\x08\x07");
    return buffer_bytes(&packed);
}

/* RUN-12 */
static void memory_grows_no_faster_than_the_message(void **state)
{
    const Tree *tree = message_unpack(*state, &tree_descriptor, branch_in_parts(*state, 10));
    assert_int_equal(tree->branch->leaf_count, 10);

    Bytes packed = branch_in_parts(*state, 20000);
    Arena *arena = arena_create_child(*state);
    assert_null(message_unpack(arena, &tree_descriptor, packed));
    assert_true(arena_size(arena) <= 257 * packed.size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(nesting_has_a_limit),
        ARENA_TEST(memory_grows_no_faster_than_the_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
