/* SQL types, as PostgreSQL 15 defines them. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* The numbers are stored and sent, so they never change. */
typedef enum TypeId {
    TYPE_UNKNOWN = 0, /* a string literal or NULL that has not yet met a type */
    TYPE_BOOLEAN = 1,
    TYPE_SMALLINT = 2,
    TYPE_INTEGER = 3,
    TYPE_BIGINT = 4,
    TYPE_NUMERIC = 5,
    TYPE_REAL = 6,
    TYPE_DOUBLE = 7,
    TYPE_TEXT = 8,
    TYPE_VARCHAR = 9,
    TYPE_CHAR = 10,
    TYPE_DATE = 11,
    TYPE_TIMESTAMP = 12,
    TYPE_INTERVAL = 13,
    TYPE_ID_COUNT,
} TypeId;

typedef struct Type {
    TypeId id;
    int32_t length; /* of char and varchar, or numeric's precision; 0 if unconstrained */
    int32_t scale;  /* of a numeric that has a precision */
} Type;

typedef LIST(Type) TypeList;

/* Which member of a Value or a Vector holds a type. */
typedef enum Representation {
    AS_INTEGER, /* also booleans (0, 1), and days or microseconds since 2000-01-01 */
    AS_FLOAT,
    AS_NUMERIC,
    AS_BYTES,
    AS_INTERVAL,
} Representation;

static inline Type type_of(TypeId id)
{
    return (Type){.id = id};
}

typedef struct TypeTraits {
    const char *name;
    Representation representation;
} TypeTraits;

extern const TypeTraits type_traits[TYPE_ID_COUNT];

static inline Representation type_representation(TypeId id)
{
    return type_traits[id].representation;
}

bool type_equal(Type left, Type right);

/*
 * Whether values of the two types compare, hash and encode as keys alike with no cast: equal
 * types, any two integers, the two floats, and text with varchar.
 */
bool types_are_comparable(TypeId left, TypeId right);

/* Of the types comparable with this one, that which holds the values of all. */
TypeId type_widest_comparable(TypeId id);

/* As in PostgreSQL's messages: "character varying". */
const char *type_name(TypeId id);

/* With its modifiers: "numeric(15,2)". */
void type_format(Buffer *out, Type type);
