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
    TYPE_TIME = 14,
    TYPE_TIMESTAMPTZ = 15,
    TYPE_BYTEA = 16,
    TYPE_UUID = 17,
    TYPE_BOOLEAN_ARRAY = 18,
    TYPE_SMALLINT_ARRAY = 19,
    TYPE_INTEGER_ARRAY = 20,
    TYPE_BIGINT_ARRAY = 21,
    TYPE_NUMERIC_ARRAY = 22,
    TYPE_REAL_ARRAY = 23,
    TYPE_DOUBLE_ARRAY = 24,
    TYPE_TEXT_ARRAY = 25,
    TYPE_VARCHAR_ARRAY = 26,
    TYPE_CHAR_ARRAY = 27,
    TYPE_DATE_ARRAY = 28,
    TYPE_TIMESTAMP_ARRAY = 29,
    TYPE_INTERVAL_ARRAY = 30,
    TYPE_TIME_ARRAY = 31,
    TYPE_TIMESTAMPTZ_ARRAY = 32,
    TYPE_BYTEA_ARRAY = 33,
    TYPE_UUID_ARRAY = 34,

    /* Those of pg_catalog's columns. */
    TYPE_OID = 35,
    TYPE_NAME = 36,
    TYPE_QUOTED_CHAR = 37, /* "char", of one byte */
    TYPE_XID = 38,
    TYPE_ACLITEM = 39,
    TYPE_REGTYPE = 40,
    TYPE_REGCLASS = 41, /* these four are references */
    TYPE_REGNAMESPACE = 42,
    TYPE_REGPROC = 43,
    TYPE_REGROLE = 44,
    TYPE_OID_ARRAY = 45,
    TYPE_NAME_ARRAY = 46,
    TYPE_QUOTED_CHAR_ARRAY = 47,
    TYPE_XID_ARRAY = 48,
    TYPE_ACLITEM_ARRAY = 49,
    TYPE_REGTYPE_ARRAY = 50,
    TYPE_REGCLASS_ARRAY = 51,
    TYPE_REGNAMESPACE_ARRAY = 52,
    TYPE_REGPROC_ARRAY = 53,
    TYPE_REGROLE_ARRAY = 54,
    TYPE_PG_NODE_TREE = 55,
    TYPE_INT2VECTOR = 56, /* these two are vectors: arrays whose subscripts start at 0 */
    TYPE_OIDVECTOR = 57,
    TYPE_ARRAY_ENTRY = 58, /* the record of an element and its subscript, held as an integer[] */
    TYPE_ID_COUNT,

    /* No value has one of these. In a function's signature they stand for several types. */
    TYPE_ANY = 80,
    TYPE_ANYELEMENT = 81, /* these three agree exactly on one element type */
    TYPE_ANYNONARRAY = 82,
    TYPE_ANYARRAY = 83,
    TYPE_ANYCOMPATIBLE = 84, /* these two are cast to a common element type */
    TYPE_ANYCOMPATIBLEARRAY = 85,
    TYPE_ID_END,
} TypeId;

/* What follows the word INTERVAL in a type. */
typedef enum Qualifier {
    QUALIFIER_NONE = 1,
    QUALIFIER_YEAR,
    QUALIFIER_MONTH,
    QUALIFIER_DAY,
    QUALIFIER_HOUR,
    QUALIFIER_MINUTE,
    QUALIFIER_SECOND,
    QUALIFIER_YEAR_TO_MONTH,
    QUALIFIER_DAY_TO_HOUR,
    QUALIFIER_DAY_TO_MINUTE,
    QUALIFIER_DAY_TO_SECOND,
    QUALIFIER_HOUR_TO_MINUTE,
    QUALIFIER_HOUR_TO_SECOND,
    QUALIFIER_MINUTE_TO_SECOND,
    QUALIFIER_END,
} Qualifier;

enum {
    TIME_MAX_SCALE = 6
};

/*
 * A type with no modifiers has a `length` of 0. Those of an array apply to its elements.
 *
 *                      length          scale
 *   char, varchar      the length      0
 *   numeric            the precision   the scale
 *   interval           a Qualifier     the digits after a second's point
 *   time, timestamps   QUALIFIER_NONE  the same
 */
typedef struct Type {
    TypeId id;
    int32_t length;
    int32_t scale;
} Type;

typedef LIST(Type) TypeList;

/* Which member of a Value or a Vector holds a type. */
typedef enum Representation {
    AS_INTEGER, /* also booleans (0, 1), and counts of days or microseconds */
    AS_FLOAT,
    AS_NUMERIC,
    AS_BYTES, /* also uuids and arrays */
    AS_INTERVAL,
} Representation;

static inline Type type_of(TypeId id)
{
    return (Type){.id = id};
}

/* A common type is sought only within a category. */
typedef enum TypeCategory {
    CATEGORY_UNKNOWN,
    CATEGORY_BOOLEAN,
    CATEGORY_NUMBER,
    CATEGORY_STRING,
    CATEGORY_DATETIME,
    CATEGORY_TIMESPAN,
    CATEGORY_OTHER,
    CATEGORY_ARRAY,
    CATEGORY_INTERNAL,
    CATEGORY_PSEUDO,
} TypeCategory;

typedef struct TypeTraits {
    const char *name;
    const char *catalog_name; /* "int4" */
    Representation representation;
    TypeCategory category;
    uint32_t oid;
    int16_t size;      /* in PostgreSQL's storage: -1 if it varies */
    bool is_preferred; /* it wins a tie within its category */
    TypeId array;
    TypeId element;
} TypeTraits;

extern const TypeTraits type_traits[TYPE_ID_END];

static inline Representation type_representation(TypeId id)
{
    return type_traits[id].representation;
}

static inline TypeCategory type_category(TypeId id)
{
    return type_traits[id].category;
}

static inline bool type_is_preferred(TypeId id)
{
    return type_traits[id].is_preferred;
}

static inline bool type_is_array(TypeId id)
{
    return type_category(id) == CATEGORY_ARRAY;
}

/* Whether a value is an object of the catalog, which has an oid and is shown by its name. */
static inline bool type_is_reference(TypeId id)
{
    return id >= TYPE_REGCLASS && id <= TYPE_REGROLE;
}

/* Whether a value stands for an oid. */
static inline bool type_is_identifier(TypeId id)
{
    return id == TYPE_OID || id == TYPE_REGTYPE || type_is_reference(id);
}

static inline bool type_is_vector(TypeId id)
{
    return id == TYPE_INT2VECTOR || id == TYPE_OIDVECTOR;
}

/* The type of an array of these. TYPE_UNKNOWN for an array, since arrays have one dimension. */
static inline TypeId type_array(TypeId element)
{
    return type_traits[element].array;
}

/* TYPE_UNKNOWN for all but an array. */
static inline TypeId type_element(TypeId array)
{
    return type_traits[array].element;
}

/* An array's element type, with the modifiers. Any other type stays as it is. */
static inline Type type_scalar(Type type)
{
    if (type_is_array(type.id))
        type.id = type_element(type.id);
    return type;
}

/* Whether it is a time, a timestamp of either kind, or an interval. */
bool type_has_seconds(TypeId id);

bool type_takes_modifiers(TypeId id);

bool type_equal(Type left, Type right);

/*
 * Whether values of the two types compare, hash and encode as keys alike with no cast: equal
 * types, any two integers, the two floats, and text, varchar and name.
 */
bool types_are_comparable(TypeId left, TypeId right);

/* Of the types comparable with this one, that which holds the values of all. */
TypeId type_widest_comparable(TypeId id);

/* 42804 unless COLLATE may be said of it. */
Error *type_check_collation(Arena *arena, TypeId id);

/* The type that the catalog calls so, or TYPE_UNKNOWN. */
TypeId type_named(const char *catalog_name);

/* As in PostgreSQL's messages: "character varying". */
const char *type_name(TypeId id);

/* With its modifiers: "numeric(15,2)". */
void type_format(Buffer *out, Type type);
