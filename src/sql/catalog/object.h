/* The descriptors of databases, schemas, relations and roles. None changes once it is shared. */
#pragma once

#include "sql/catalog/descriptor.h"
#include "sql/parse/object_kind.h"

/* One numbering serves every kind of object, and no number is used twice. */
typedef uint32_t ObjectId;
typedef IndexList ObjectIdList;

enum {
    NO_OBJECT,

    /* These four have no descriptor. */
    ALL_DATABASES, /* the parents of databases and of roles */
    ALL_ROLES,
    PUBLIC_ROLE,         /* which every role is a member of */
    DATABASE_OWNER_ROLE, /* whoever owns the session's database */

    /* What a new cluster has. From the database on, objects can be dropped. */
    FIRST_SUPERUSER,
    FIRST_DATABASE,
    FIRST_SCHEMA,
    LAST_RESERVED_ID = 15,
};

#define FIRST_NAME "orrery"

/* The bits are stored. */
typedef enum Privilege {
    PRIVILEGE_SELECT = 1 << 0,
    PRIVILEGE_INSERT = 1 << 1,
    PRIVILEGE_UPDATE = 1 << 2,
    PRIVILEGE_DELETE = 1 << 3,
    PRIVILEGE_TRUNCATE = 1 << 4,
    PRIVILEGE_REFERENCES = 1 << 5,
    PRIVILEGE_TRIGGER = 1 << 6,
    PRIVILEGE_USAGE = 1 << 7,
    PRIVILEGE_CREATE = 1 << 8,
    PRIVILEGE_TEMPORARY = 1 << 9,
    PRIVILEGE_CONNECT = 1 << 10,
} Privilege;

typedef uint32_t Privileges;

/* An object has at most one for each grantee and grantor, and none that is empty. */
typedef struct Grant {
    ObjectId grantee;
    ObjectId grantor;
    Privileges privileges;
    Privileges grantable;
} Grant;

typedef LIST(Grant) GrantList;

typedef struct Membership {
    ObjectId group;
    bool is_admin;
} Membership;

typedef struct SourceColumn {
    uint32_t id;
    const char *name;
    bool is_used;
} SourceColumn;

/* What a name in a view's query meant, and what its columns were called, when the view was made. */
typedef struct ViewSource {
    const char *schema;
    const char *name;
    bool is_qualified;
    ObjectId id;
    LIST(SourceColumn) columns;
    bool relies_on_primary_key; /* to leave columns out of GROUP BY */
} ViewSource;

typedef struct ViewDefinition {
    const char *query;
    ColumnDescriptorList columns;
    LIST(ViewSource) sources;
} ViewDefinition;

typedef struct SequenceDefinition {
    TypeId type;
    int64_t increment;
    int64_t minimum;
    int64_t maximum;
    int64_t start;
    int64_t cache;
    bool cycles;
    ObjectId state_id; /* names its counter. A restart takes a new one, so a rollback undoes it */
    int64_t first;     /* the value that a new counter gives first */
    ObjectId table;    /* which owns it, or NO_OBJECT */
    uint32_t column;   /* of that table, by id */
    bool is_identity;
} SequenceDefinition;

typedef struct Object {
    ObjectKind kind;
    ObjectId id;
    uint64_t version; /* rises with every change */
    ObjectId parent;  /* among whose children the name is unique */
    const char *name;
    ObjectId owner; /* a role has none, and no grants */
    GrantList grants;

    TableDescriptor *table; /* with the same id and name */
    ViewDefinition view;
    SequenceDefinition sequence;
    Persistence persistence; /* of a relation or a schema */
    CommitAction on_commit;
    uint32_t attributes; /* of a role: a mask of RoleAttribute */
    LIST(Membership) memberships;
    const char *verifier; /* of a role's password, as in scram.h; or NULL */
    const char *comment;
} Object;

typedef LIST(const Object *) ObjectList;

/* As a key for a Map. Borrows the id. */
static inline Bytes object_id_bytes(const ObjectId *id)
{
    return (Bytes){(const uint8_t *)id, sizeof *id};
}

/* A first version, with the grants that its kind starts with. A table still needs its own part. */
Object *object_new(Arena *arena, ObjectKind kind, ObjectId id, ObjectId parent, const char *name,
                   ObjectId owner);
Object *object_new_public_schema(Arena *arena, ObjectId id, ObjectId database);

/* The superuser, the database and the schema of a new cluster. */
ObjectList initial_objects(Arena *arena);

/* Copies that their owner may change, but for a view's sources. They borrow names. */
Object *object_copy(Arena *arena, const Object *object);
Object *object_next_version(Arena *arena, const Object *object);

/* Of a table, a view or a sequence. */
ColumnDescriptorList object_columns(const Object *object);

/* NULL if there is none. */
const ColumnDescriptor *object_find_column(const Object *object, const char *name);

/* The names that it takes among its parent's children: its own, and its indexes'. */
TextList object_names(Arena *arena, const Object *object);

/* The objects that it depends on, leaving out those that can never be dropped. May repeat. */
ObjectIdList object_references(Arena *arena, const Object *object);

/* Every privilege that there is on this kind of object. */
Privileges privileges_of_kind(ObjectKind kind);

Bytes object_encode(Arena *arena, const Object *object);

/* Borrows nothing. XX001 if malformed. */
Error *object_decode(Arena *arena, Bytes stored, const Object **object);
