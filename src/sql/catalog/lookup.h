/* The catalog as one statement of one session sees it. Any call that returns an Error may yield. */
#pragma once

#include "base/map.h"
#include "sql/catalog/object.h"

/*
 * One snapshot of a catalog. Binding reads nothing else, so a statement binds the same way for as
 * long as the identity is the same, its names find the same ids, and those have the same versions.
 */
typedef struct Resolver {
    /* NO_OBJECT if the parent has no such child. The name of an index finds its table. */
    Error *(*find)(void *context, Arena *arena, ObjectId parent, const char *name, ObjectId *id);

    /* NULL if there is none. The object lasts as long as the arena. */
    Error *(*get)(void *context, Arena *arena, ObjectId id, const Object **object);

    /* The objects among whose references this one is, oldest first. */
    Error *(*list_dependents)(void *context, Arena *arena, ObjectId id, ObjectIdList *ids);

    Error *(*take_id)(void *context, Arena *arena, ObjectId *id);
    void *context;
} Resolver;

enum {
    SEARCH_PATH_BYTES = 1024
};

/* Who asks, and from where. It holds no pointer, so that settings can be copied by value. */
typedef struct Identity {
    ObjectId database;
    ObjectId login_user;
    ObjectId session_user;     /* the same, until SET SESSION AUTHORIZATION */
    ObjectId role;             /* the same, until SET ROLE */
    ObjectId temporary_schema; /* NO_OBJECT until the session creates something temporary */
    char search_path[SEARCH_PATH_BYTES]; /* each name ends with a zero; an empty one ends them */
} Identity;

/* With the default search path. */
Identity identity_of(ObjectId user, ObjectId database);

/* No names means the default. 54000, with no change, if they do not fit. */
Error *identity_set_search_path(Identity *identity, Arena *arena, TextList names);

/* It remembers what it has read. Results and errors go to its arena. */
typedef struct Lookup {
    Arena *arena;
    Resolver resolver;
    const Identity *identity;
    Map objects;     /* by id */
    Map authorities; /* by role */
    bool knows_path;
    ObjectList path;
} Lookup;

/* Borrows the identity. Reads nothing yet. */
Lookup *lookup_create(Arena *arena, Resolver resolver, const Identity *identity);

/* Both give NULL if there is none. The name of an index finds its table. */
Error *lookup_id(Lookup *lookup, ObjectId id, const Object **object);
Error *lookup_name(Lookup *lookup, ObjectId parent, const char *name, const Object **object);

/* For an id that another descriptor holds: XX001 if there is none. */
Error *lookup_reference(Lookup *lookup, ObjectId id, const Object **object);

Error *lookup_dependents(Lookup *lookup, ObjectId id, ObjectList *dependents);

/* The session's own. 3D000 and 42704 if they have been dropped. */
Error *lookup_database(Lookup *lookup, const Object **database);
Error *lookup_role(Lookup *lookup, ObjectId id, const Object **role);

/* NULL if the session has none. */
Error *lookup_temporary_schema(Lookup *lookup, const Object **schema);

/* The schemas of the search path that exist, and that the current role may use. */
Error *lookup_path(Lookup *lookup, ObjectList *schemas);
