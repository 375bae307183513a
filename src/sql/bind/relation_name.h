/* Finds tables, views, sequences and indexes by name. They share one name space in each schema. */
#pragma once

#include "sql/catalog/lookup.h"
#include "sql/parse/ast.h"

enum {
    MAX_NAME_BYTES = 63
};

typedef struct FoundRelation {
    bool lacks_schema;    /* the name has one, and it does not exist */
    const Object *object; /* NULL if nothing has the name; of an index, its table */
    const IndexDescriptor *index;
    ObjectKind kind;
} FoundRelation;

/* In order. None if the name has a schema that does not exist. */
Error *find_schemas_to_search(Lookup *lookup, TableName name, ObjectList *schemas);

/* Fails only if the name may not be looked for. */
Error *find_relation(Lookup *lookup, TableName name, FoundRelation *found);

/* Finds the relation that the statement creates if the name will mean it, and else nothing. */
Error *find_beside_new(Lookup *lookup, TableName name, const Object *created, FoundRelation *found);

/* 3F000 or 42P01 if there is none. Neither points anywhere. */
Error *require_relation(Lookup *lookup, TableName name, FoundRelation *found);

/* For a query: anything but an index, or an error that points at the name. */
Error *require_readable(Lookup *lookup, TableName name, const Object **object);

/* Of the session's database. The first gives NULL for none, and the second 3F000. */
Error *find_schema(Lookup *lookup, const char *name, const Object **schema);
Error *require_schema(Lookup *lookup, const char *name, const Object **schema);

/* Where a new relation of this name goes, if the current role may create one there. */
Error *find_creation_schema(Lookup *lookup, TableName name, const Object **schema);

/* 42809, as in "t" is not a view. */
Error *report_other_kind(Arena *arena, const char *name, ObjectKind wanted);

/* A name in the relation's schema as a message shows it: qualified unless the path finds it. */
Error *describe_relation(Lookup *lookup, const Object *relation, const char *name,
                         const char **description);

/* At most `size` bytes of the name, ending with a whole character. */
const char *clip_name(Arena *arena, const char *name, size_t size);

/* A name within a string, as in nextval('s."T"'). 42602 or 42601 if it is malformed. */
Error *relation_name_parse(Arena *arena, Bytes spelling, TableName *name);

/* Those that were stored as the table's, and still are. */
Error *find_owned_sequences(Lookup *lookup, ObjectId table, ObjectList *sequences);

/* NAME-4. `which` is as in "current_user". NULL if the search path has no schema. */
Error *find_session_name(Lookup *lookup, const char *which, const char **name);
