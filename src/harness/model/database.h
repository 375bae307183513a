/* The model's own catalog and tables: a plain list of objects, each with its rows. */
#pragma once

#include "harness/model/cell.h"
#include "sql/catalog/lookup.h"

/* The memory of one long list of rows, which can be freed once no version has that list. */
typedef struct Shelf {
    Arena *arena;
    bool is_wanted; /* during a sweep */
} Shelf;

typedef struct DatabaseEntry {
    const Object *object;
    TextList names;
    Rows rows;
    Shelf *shelf; /* that database_keep put them on, or NULL */
    bool is_open; /* a write that the model could not follow has left its rows unknown */
} DatabaseEntry;

/* What every version of a database shares, and no rollback undoes. */
typedef struct Counters {
    ObjectId last_object;
    uint64_t last_row;
    LIST(Shelf *) shelves;
    size_t newly_shelved_rows; /* since the last sweep */
} Counters;

/* One version. Only a draft is ever changed, and then no list of rows is changed in place. */
typedef struct Database {
    LIST(DatabaseEntry) entries; /* in order of id */
    Counters *counters;
} Database;

/* That of a new cluster. */
const Database *database_create(Arena *arena);

Database *database_draft(Arena *arena, const Database *database);

/* NULL if there is none. It is valid until an object is next put or removed. */
DatabaseEntry *database_entry(const Database *database, ObjectId id);

/* Adds or replaces the object, which it borrows. A table keeps its rows. */
DatabaseEntry *database_put(Arena *arena, Database *draft, const Object *object);
void database_remove(Database *draft, ObjectId id);

/* A copy in `arena` of a draft of `base`, which is there already. It still borrows its objects. */
const Database *database_keep(Arena *arena, const Database *base, const Database *draft);

/*
 * A draft of `latest` with the changes that led from `base` to `own`. NULL if both sides have
 * changed the definition of one object.
 */
const Database *database_merge(Arena *arena, const Database *base, const Database *own,
                               const Database *latest);

Lookup *database_lookup(Arena *arena, const Database *database, const Identity *identity);
