#include "sql/bind/coerce.h"

#include "sql/bind/literals.h"
#include "sql/bind/parameter.h"

bool can_coerce(TypeId from, TypeId to, CastContext context)
{
    return from == TYPE_UNKNOWN || from == to || cast_context(from, to) <= context;
}

TypeIdList term_types(const Binder *binder, TermList terms)
{
    TypeIdList types = {0};
    EACH(term, terms)
        APPEND(binder->arena, &types, term_type(*term));
    return types;
}

/* BIND-2. A reference is looked up each time that the statement runs, so its literal stays text. */
static Error *read_literal(const Binder *binder, Term *term, Type type)
{
    if (type_is_reference(type_scalar(type).id)) {
        TRY(read_literal(binder, term, type_of(TYPE_TEXT)));
        term->expr = expr_cast(binder->arena, term->expr, type, false);
        return NULL;
    }
    if (term_is_parameter(*term))
        return parameter_infer(binder, term, type.id);
    const EvaluationContext *context = binder->evaluation;
    Value value = term->expr->value;
    if (!value.is_null) {
        binder->query->reads_clock |= input_reads_clock(type.id, value.bytes);
        TRY(error_at(term->position,
                     value_input(binder->arena, &context->conventions, context->transaction_start,
                                 type, term->expr->value.bytes, &value)));
        literals_note_value(binder, term->expr->value.bytes, type, value);
    }
    term->expr = expr_constant(binder->arena, type, value);
    return NULL;
}

Error *coerce(const Binder *binder, Term *term, TypeId type)
{
    if (term_type(*term) == TYPE_UNKNOWN)
        return read_literal(binder, term, type_of(type));
    if (term_type(*term) != type)
        term->expr = expr_cast(binder->arena, term->expr, type_of(type), false);
    return NULL;
}

/* Modifiers apply after a literal is read, except that an interval's decide how it is read. */
Error *coerce_exactly(const Binder *binder, Term *term, Type type, bool is_explicit)
{
    if (term_type(*term) == TYPE_UNKNOWN)
        TRY(read_literal(binder, term, type.id == TYPE_INTERVAL ? type : type_of(type.id)));
    if (type_equal(term->expr->type, type))
        return NULL;

    /* Explicitness matters only to a length, and would keep equal casts from matching. */
    bool cuts =
        is_explicit && type_category(type_scalar(type).id) == CATEGORY_STRING && type.length > 0;
    term->expr = expr_cast(binder->arena, term->expr, type, cuts);
    return NULL;
}

Error *coerce_explicitly(const Binder *binder, Term *term, Type type, Position position)
{
    if (!can_coerce(term_type(*term), type.id, CAST_EXPLICIT))
        return FAIL_AT(binder, position, SQLSTATE_CANNOT_COERCE, "cannot cast type %s to %s",
                       type_name(term_type(*term)), type_name(type.id));
    return coerce_exactly(binder, term, type, true);
}

Error *coerce_unknown(const Binder *binder, Term *term)
{
    return term_type(*term) == TYPE_UNKNOWN ? read_literal(binder, term, type_of(TYPE_TEXT)) : NULL;
}

Error *coerce_argument(const Binder *binder, Term *term, TypeId type, const char *construct)
{
    if (!can_coerce(term_type(*term), type, CAST_ASSIGNMENT))
        return FAIL_AT(binder, term->position, SQLSTATE_DATATYPE_MISMATCH,
                       "argument of %s must be type %s, not type %s", construct, type_name(type),
                       type_name(term_type(*term)));
    return coerce(binder, term, type);
}

TypeId next_common_type(TypeId common, TypeId next)
{
    if (common == TYPE_UNKNOWN || next == TYPE_UNKNOWN)
        return common == TYPE_UNKNOWN ? next : common;
    bool gives_way = !type_is_preferred(common) && can_coerce(common, next, CAST_IMPLICIT) &&
                     !can_coerce(next, common, CAST_IMPLICIT);
    return gives_way ? next : common;
}

/* BIND-5 */
const Term *find_common_type(TermList terms, TypeId *type)
{
    *type = TYPE_UNKNOWN;
    EACH(term, terms) {
        TypeId next = term_type(*term);
        if (*type != TYPE_UNKNOWN && next != TYPE_UNKNOWN &&
            type_category(next) != type_category(*type))
            return term;
        *type = next_common_type(*type, next);
    }
    if (*type == TYPE_UNKNOWN)
        *type = TYPE_TEXT;
    EACH(term, terms) {
        if (!can_coerce(term_type(*term), *type, CAST_IMPLICIT))
            return term;
    }
    return NULL;
}

Error *coerce_to_common_type(const Binder *binder, TermList terms, const char *construct,
                             Type *type)
{
    TypeId id = TYPE_UNKNOWN;
    const Term *misfit = find_common_type(terms, &id);
    if (misfit && type_category(term_type(*misfit)) == type_category(id))
        return FAIL_AT(binder, misfit->position, SQLSTATE_CANNOT_COERCE,
                       "%s could not convert type %s to %s", construct,
                       type_name(term_type(*misfit)), type_name(id));
    if (misfit)
        return FAIL_AT(binder, misfit->position, SQLSTATE_DATATYPE_MISMATCH,
                       "%s types %s and %s cannot be matched", construct, type_name(id),
                       type_name(term_type(*misfit)));
    EACH(term, terms) {
        TRY(coerce(binder, term, id));
        bool agrees = term == terms.items || type_equal(*type, term->expr->type);
        *type = agrees ? term->expr->type : type_of(id);
    }
    return NULL;
}

/*
 * Integers meet each other as they are, and so do floats. Any other number meets a float as a
 * double precision, and an integer meets a numeric as a numeric.
 */
static TypeId number_as_compared(TypeId type, TypeId other)
{
    if (type_representation(type) == AS_FLOAT || types_are_comparable(type, other))
        return type;
    return type_representation(other) == AS_FLOAT ? TYPE_DOUBLE : TYPE_NUMERIC;
}

/* varchar has no operators: it borrows those of char(n) if it meets one, else those of text. */
static TypeId strings_as_compared(TypeId left, TypeId right)
{
    bool has_char = left == TYPE_CHAR || right == TYPE_CHAR;
    bool has_text = left == TYPE_TEXT || right == TYPE_TEXT;
    if (left == TYPE_NAME || right == TYPE_NAME)
        return left == right ? TYPE_NAME : TYPE_TEXT;
    return has_char && !has_text ? TYPE_CHAR : TYPE_TEXT;
}

static bool compares_only_with_itself(TypeId type)
{
    return type == TYPE_TIME || type_category(type) == CATEGORY_OTHER || type_is_array(type);
}

/* A "char" meets a string as text, and an oid meets whatever becomes one unasked. */
static TypeId catalog_types_as_compared(TypeId left, TypeId right)
{
    if (left == TYPE_QUOTED_CHAR && right == TYPE_QUOTED_CHAR)
        return TYPE_QUOTED_CHAR;
    TypeId type = type_is_identifier(left) || type_is_identifier(right) ? TYPE_OID : TYPE_TEXT;
    bool both_fit = can_coerce(left, type, CAST_IMPLICIT) && can_coerce(right, type, CAST_IMPLICIT);
    return both_fit ? type : TYPE_UNKNOWN;
}

static bool borrows_comparisons(TypeId type)
{
    return type_is_identifier(type) || type_category(type) == CATEGORY_INTERNAL;
}

/* BIND-4 */
bool find_comparison_types(TypeId *left, TypeId *right)
{
    TypeId first = *left == TYPE_UNKNOWN ? *right : *left;
    TypeId second = *right == TYPE_UNKNOWN ? *left : *right;
    if (first == TYPE_TIME && second == TYPE_INTERVAL)
        first = TYPE_INTERVAL;
    if (first == TYPE_INTERVAL && second == TYPE_TIME)
        second = TYPE_INTERVAL;
    if (borrows_comparisons(first) || borrows_comparisons(second)) {
        TypeId type = catalog_types_as_compared(first, second);
        if (type != TYPE_UNKNOWN)
            *left = *right = type;
        return type != TYPE_UNKNOWN;
    }
    TypeCategory category = type_category(first);
    if (category != type_category(second) ||
        (first != second &&
         (compares_only_with_itself(first) || compares_only_with_itself(second))))
        return false;

    if (category == CATEGORY_STRING || category == CATEGORY_UNKNOWN) {
        *left = *right = strings_as_compared(first, second);
    } else {
        *left = category == CATEGORY_NUMBER ? number_as_compared(first, second) : first;
        *right = category == CATEGORY_NUMBER ? number_as_compared(second, first) : second;
    }
    return true;
}
