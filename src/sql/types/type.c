#include "sql/types/type.h"

const TypeTraits type_traits[TYPE_ID_COUNT] = {
    [TYPE_UNKNOWN] = {"unknown", AS_BYTES},
    [TYPE_BOOLEAN] = {"boolean", AS_INTEGER},
    [TYPE_SMALLINT] = {"smallint", AS_INTEGER},
    [TYPE_INTEGER] = {"integer", AS_INTEGER},
    [TYPE_BIGINT] = {"bigint", AS_INTEGER},
    [TYPE_NUMERIC] = {"numeric", AS_NUMERIC},
    [TYPE_REAL] = {"real", AS_FLOAT},
    [TYPE_DOUBLE] = {"double precision", AS_FLOAT},
    [TYPE_TEXT] = {"text", AS_BYTES},
    [TYPE_VARCHAR] = {"character varying", AS_BYTES},
    [TYPE_CHAR] = {"character", AS_BYTES},
    [TYPE_DATE] = {"date", AS_INTEGER},
    [TYPE_TIMESTAMP] = {"timestamp without time zone", AS_INTEGER},
    [TYPE_INTERVAL] = {"interval", AS_INTERVAL},
};

bool type_equal(Type left, Type right)
{
    return left.id == right.id && left.length == right.length && left.scale == right.scale;
}

TypeId type_widest_comparable(TypeId id)
{
    switch (id) {
    case TYPE_SMALLINT:
    case TYPE_INTEGER:
        return TYPE_BIGINT;
    case TYPE_REAL:
        return TYPE_DOUBLE;
    case TYPE_VARCHAR:
        return TYPE_TEXT;
    default:
        return id;
    }
}

bool types_are_comparable(TypeId left, TypeId right)
{
    return type_widest_comparable(left) == type_widest_comparable(right);
}

const char *type_name(TypeId id)
{
    return type_traits[id].name;
}

void type_format(Buffer *out, Type type)
{
    buffer_append_text(out, type_name(type.id));
    if (type.length == 0)
        return;
    if (type.id == TYPE_NUMERIC)
        buffer_format(out, "(%d,%d)", type.length, type.scale);
    else
        buffer_format(out, "(%d)", type.length);
}
