/*
 * The system schemas and their relations have no stored descriptors. A resolver that knows them
 * (server/system) gives each relation as a view with no query.
 */
#pragma once

#include "sql/catalog/object.h"

/* The id of a system object is this plus its oid. */
#define FIRST_SYSTEM_ID UINT32_C(0x80000000)

enum {
    OID_OF_PG_CATALOG = 11,
    OID_OF_INFORMATION_SCHEMA = 13207,

    /* SYSTEM-5: the oid of a stored object is its id plus the first. Its parts have the second on.
     */
    FIRST_OBJECT_OID = 1 << 14,
    FIRST_PART_OID = 1 << 30,
    LAST_OBJECT_ID = FIRST_PART_OID - FIRST_OBJECT_OID - 1,
};

static inline bool is_system_id(ObjectId id)
{
    return id >= FIRST_SYSTEM_ID;
}

/* SYSTEM-4: 42501 for a system object. */
static inline Error *check_is_not_system(Arena *arena, const Object *object)
{
    if (!is_system_id(object->id))
        return NULL;
    return error_new(arena, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                     "permission denied: \"%s\" is a system catalog", object->name);
}
