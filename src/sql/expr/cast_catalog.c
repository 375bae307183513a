#include "sql/expr/cast_catalog.h"

#include "sql/expr/function_session.h"
#include "sql/expr/function_table.h"
#include "sql/types/catalog_types.h"

static Error *find_catalog(const KernelCall *call, const SessionCalls **calls)
{
    *calls = call->context->session;
    if (*calls)
        return NULL;
    return error_unsupported(call->arena, "a cast to %s outside a session",
                             type_name(call->type.id));
}

static Error *refer_to(const KernelCall *call, uint32_t oid, Bytes *reference)
{
    const SessionCalls *calls = NULL;
    const char *name = NULL;
    TRY(find_catalog(call, &calls));
    ASSERT(calls);
    if (oid != 0)
        TRY(calls->name_object(calls->catalog, call->arena, call->type.id, oid, &name));
    *reference = reference_create(call->arena, oid, name);
    return NULL;
}

Error *look_up_reference(const KernelCall *call, Bytes text, Bytes *reference)
{
    if (spells_oid(text)) {
        TRY(reference_parse(call->arena, call->type.id, text, reference));
        return refer_to(call, reference_oid(*reference), reference);
    }
    const SessionCalls *calls = NULL;
    uint32_t oid = 0;
    TRY(find_catalog(call, &calls));
    ASSERT(calls);
    TRY(calls->find_object(calls->catalog, call->arena, call->type.id, text, &oid));
    return refer_to(call, oid, reference);
}

LOCAL_KERNEL(string_to_reference)
{
    Bytes text = text_significant(argument_type(call, 0), ARGUMENT(0, strings));
    return look_up_reference(call, text, &RESULT(strings));
}

/* An integer and an oid of the same 32 bits stand for each other. */
LOCAL_KERNEL(change_identifier)
{
    TypeId from = argument_type(call, 0);
    int64_t number =
        type_is_reference(from) ? reference_oid(ARGUMENT(0, strings)) : ARGUMENT(0, integers);
    if (from == TYPE_BIGINT && !integer_fits(TYPE_OID, number))
        return error_new(call->arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "OID out of range");
    if (type_is_reference(call->type.id))
        return refer_to(call, (uint32_t)number, &RESULT(strings));
    RESULT(integers) = (uint32_t)number;
    if (call->type.id == TYPE_INTEGER)
        RESULT(integers) = (int32_t)number;
    return NULL;
}

LOCAL_KERNEL(quoted_char_to_integer)
{
    Bytes byte = ARGUMENT(0, strings);
    int64_t bits = byte.size > 0 ? *byte.data : 0;
    RESULT(integers) = bits > INT8_MAX ? bits - (UINT8_MAX + 1) : bits;
    return NULL;
}

LOCAL_KERNEL(integer_to_quoted_char)
{
    int64_t integer = ARGUMENT(0, integers);
    if (integer < INT8_MIN || integer > INT8_MAX)
        return integer_out_of_range(call->arena, TYPE_QUOTED_CHAR);
    RESULT(strings) = bytes_copy(call->arena, (Bytes){&(uint8_t){(uint8_t)integer}, integer != 0});
    return NULL;
}

static CastContext identifier_context(TypeId from, TypeId to)
{
    if (!type_is_identifier(to))
        return to == TYPE_INTEGER || to == TYPE_BIGINT ? CAST_ASSIGNMENT : CAST_NEVER;
    bool is_plain = types_are_comparable(from, TYPE_BIGINT) || from == TYPE_OID ||
                    (to == TYPE_OID && type_is_identifier(from));
    return is_plain ? CAST_IMPLICIT : CAST_NEVER;
}

bool find_catalog_cast(TypeId from, TypeId to, CastContext *context, Kernel **kernel)
{
    bool is_from_string = type_category(from) == CATEGORY_STRING || from == TYPE_UNKNOWN;
    *context = CAST_EXPLICIT;
    if (is_from_string && type_is_reference(to)) {
        if (to == TYPE_REGCLASS && (from == TYPE_TEXT || from == TYPE_VARCHAR))
            *context = CAST_IMPLICIT;
        *kernel = string_to_reference;
    } else if (from == TYPE_QUOTED_CHAR && to == TYPE_INTEGER) {
        *kernel = quoted_char_to_integer;
    } else if (from == TYPE_INTEGER && to == TYPE_QUOTED_CHAR) {
        *kernel = integer_to_quoted_char;
    } else if (!is_from_string && type_category(to) != CATEGORY_STRING &&
               (type_is_identifier(from) || type_is_identifier(to))) {
        *context = identifier_context(from, to);
        *kernel = change_identifier;
    } else {
        return false;
    }
    return true;
}

bool cast_needs_session(TypeId from, TypeId to)
{
    return from != to && type_is_reference(type_scalar(type_of(to)).id);
}
