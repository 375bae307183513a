/* The types of pg_catalog's columns, and how the catalog and the protocol describe every type. */
#pragma once

#include "sql/types/type.h"

enum {
    NAME_MAX_SIZE = 63,
    OID_BYTES = 4,
};

/* TYPE_UNKNOWN if no type has it. */
TypeId type_with_oid(uint32_t oid);

/* The modifiers as the one number of `atttypmod`, which is -1 for none. */
int32_t type_modifier(Type type);

/* The reverse. A number that means nothing for the type gives no modifiers. */
Type type_with_modifier(TypeId id, int32_t modifier);

/* `typcategory`, such as 'N' for numbers. */
char type_category_letter(TypeId id);

/* The qualifier that the grammar gives as these bits, or 0. */
Qualifier qualifier_with_bits(int32_t bits);

/* Also takes a negative number of 32 bits, for the unsigned one of the same bits. */
Error *oid_parse(Arena *arena, TypeId type, Bytes text, int64_t *oid);

/* Cuts the text to the whole characters that a name has room for. */
Bytes name_fit(Bytes text);

/* A "char" is held as its byte, or as none for zero. The result may borrow from the text. */
Bytes quoted_char_parse(Arena *arena, Bytes text);
void quoted_char_format(Buffer *out, Bytes byte);

/* The type that SQL spells so, as in "double precision[]". 42704 if there is none. */
Error *regtype_parse(Arena *arena, Bytes text, int64_t *oid);
void regtype_format(Buffer *out, uint32_t oid);

/*
 * A reference is held as its oid, big-endian, and then its name, so that it can be shown where
 * there is no catalog. With a NULL name it is shown as its number.
 */
Bytes reference_create(Arena *arena, uint32_t oid, const char *name);
uint32_t reference_oid(Bytes reference);
void reference_format(Buffer *out, Bytes reference);

/* Whether the input of a reference or a regtype is a number, or "-" for zero, and not a name. */
bool spells_oid(Bytes text);

/* With no catalog at hand, a name is 0A000. */
Error *reference_parse(Arena *arena, TypeId type, Bytes text, Bytes *reference);
