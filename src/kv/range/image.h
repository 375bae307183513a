/* A replica's whole state as one message: for a snapshot, a new member or a merge. */
#pragma once

#include "kv/range/replica.h"

/* A copy, in `arena`. */
RangeImage *image_take(const Replica *replica, Arena *arena);

/* The snapshot with the replica's image as its data. */
RaftSnapshot *image_attach(const Replica *replica, Arena *arena, const RaftSnapshot *snapshot);
RangeImage *image_of_snapshot(Arena *arena, const RaftSnapshot *snapshot);

void image_put_versions(const RangeImage *image, Area area);

/* Stores the versions in an area that nothing else uses. */
Area image_put_in_new_area(const RangeImage *image, Ranges *ranges);
