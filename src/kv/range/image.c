#include "kv/range/image.h"

typedef struct Copying {
    Arena *arena;
    RangeImage *image;
} Copying;

static bool copy_version(void *context, const Version *version)
{
    const Copying *copying = context;
    Version copy = *version;
    copy.key = bytes_copy(copying->arena, version->key);
    copy.value = bytes_copy(copying->arena, version->value);
    MESSAGE_APPEND(copying->arena, copying->image, versions, kv_row_new(copying->arena, copy));
    return true;
}

RangeImage *image_take(const Replica *replica, Arena *arena)
{
    RangeImage *image = NEW_MESSAGE(arena, range_image);
    image->state =
        message_unpack(arena, &range_state__descriptor, message_pack(arena, &replica->state->base));
    store_walk(replica->area, range_span(replica_range(replica)), copy_version,
               &(Copying){arena, image});
    return image;
}

RaftSnapshot *image_attach(const Replica *replica, Arena *arena, const RaftSnapshot *snapshot)
{
    ASSERT(snapshot->index == replica->applied_index);
    RaftSnapshot *whole = arena_copy(arena, snapshot, sizeof *snapshot);
    Arena *scratch = arena_create_child(arena);
    whole->data = bytes_to_field(message_pack(arena, &image_take(replica, scratch)->base));
    arena_destroy(scratch);
    return whole;
}

RangeImage *image_of_snapshot(Arena *arena, const RaftSnapshot *snapshot)
{
    RangeImage *image =
        message_unpack(arena, &range_image__descriptor, bytes_of_field(snapshot->data));
    ASSERT(image && image->state);
    return image;
}

void image_put_versions(const RangeImage *image, Area area)
{
    for (size_t i = 0; i < image->n_versions; i++)
        store_put(area, kv_row_version(image->versions[i]));
}

Area image_put_in_new_area(const RangeImage *image, Ranges *ranges)
{
    Area area = {ranges->records.store, ranges->next_area++};
    image_put_versions(image, area);
    return area;
}
