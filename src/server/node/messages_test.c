/* The runtime packs and unpacks the messages of every layer as protobuf-c does. */
#include "base/base_fixture.h"
#include "base/random.h"
#include "proto/catalog.pb-c.h"
#include "proto/client.pb-c.h"
#include "proto/flow.pb-c.h"
#include "proto/range.pb-c.h"
#include "proto/rpc.pb-c.h"
#include "runtime/field_layout.h"
#include "runtime/message.h"

typedef struct Chance {
    Arena *arena;
    RandomStream random;
} Chance;

static ProtobufCMessage *any_message(Chance *chance, const ProtobufCMessageDescriptor *kind,
                                     size_t levels);

static void set_any_value(Chance *chance, const Field *field, void *value, size_t levels)
{
    uint64_t bits = random_next(&chance->random);
    bits >>= random_below(&chance->random, 64);
    bits = bits % 3 == 0 ? -bits : bits;
    char *text = arena_format(chance->arena, "%*s", (int)(bits % 100 == 7 ? 5000 : bits % 200), "");
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        *(void **)value = any_message(chance, field->descriptor, levels - 1);
    else if (field->type == PROTOBUF_C_TYPE_STRING)
        *(char **)value = text;
    else if (field->type == PROTOBUF_C_TYPE_BYTES)
        *(ProtobufCBinaryData *)value = bytes_to_field(bytes_of_text(text));
    else
        memcpy(value, &bits, field_layout(field).size);
}

static ProtobufCMessage *any_message(Chance *chance, const ProtobufCMessageDescriptor *kind,
                                     size_t levels)
{
    ProtobufCMessage *message = message_new(chance->arena, kind);
    for (const Field *field = kind->fields; field < kind->fields + kind->n_fields; field++) {
        if (levels == 0 || random_below(&chance->random, 3) == 0)
            continue;
        char *values = (char *)message + field->offset;
        size_t count = field_is_repeated(field) ? random_below(&chance->random, 4) : 1;
        if (field_is_repeated(field)) {
            values = arena_allocate_array(chance->arena, count, field_layout(field).size);
            MEMBER_AT(char *, message, field->offset) = values;
            MEMBER_AT(size_t, message, field->quantifier_offset) = count;
        } else if (field_is_in_oneof(field)) {
            if (MEMBER_AT(uint32_t, message, field->quantifier_offset) &&
                random_below(&chance->random, 4) > 0)
                continue;
            MEMBER_AT(uint32_t, message, field->quantifier_offset) = field->id;
        }
        for (size_t i = 0; i < count; i++)
            set_any_value(chance, field, values + i * field_layout(field).size, levels);
    }
    return message;
}

static Bytes packed_by_library(Arena *arena, const ProtobufCMessage *message)
{
    uint8_t *data = arena_allocate(arena, protobuf_c_message_get_packed_size(message));
    return (Bytes){data, protobuf_c_message_pack(message, data)};
}

/* RUN-22 */
static void the_library_agrees(void **state)
{
    static const ProtobufCMessageDescriptor *const kinds[] = {
        &rpc_frame__descriptor,
        &envelope_batch__descriptor,
        &range_command__descriptor,
        &heartbeat__descriptor,
        &flow_spec__descriptor,
        &constraint_spec__descriptor,
        &cancel_statement_request__descriptor,
        &producer_message__descriptor,
    };
    Chance chance = {.arena = arena_create_child(*state)};
    size_t longest = 0;
    for (size_t i = 0; i < 3000; i++) {
        const ProtobufCMessage *message = any_message(&chance, kinds[i % COUNT_OF(kinds)], 7);
        Bytes packed = packed_by_library(chance.arena, message);
        assert_true(bytes_equal(message_pack(chance.arena, message), packed));
        message = message_unpack(chance.arena, message->descriptor, packed);
        assert_true(bytes_equal(packed_by_library(chance.arena, message), packed));
        longest = MAX(longest, packed.size);
        arena_reset(chance.arena);
    }
    assert_true(longest > 4096);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(the_library_agrees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
