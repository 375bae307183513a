/* The steps of "Type Conversion" in PostgreSQL's manual, each of which narrows the candidates. */
#include "sql/bind/overload.h"

#include "sql/bind/parameter.h"

#include "sql/bind/coerce.h"

typedef bool Match(TypeId argument, TypeId parameter);

static bool matches_implicitly(TypeId argument, TypeId parameter)
{
    return type_category(parameter) == CATEGORY_PSEUDO ||
           can_coerce(argument, parameter, CAST_IMPLICIT);
}

static bool matches_exactly(TypeId argument, TypeId parameter)
{
    return argument == parameter;
}

static bool matches_exactly_or_as_preferred(TypeId argument, TypeId parameter)
{
    return argument == parameter ||
           (type_is_preferred(parameter) && type_category(parameter) == type_category(argument));
}

static size_t count_matches(const Function *function, TypeIdList arguments, Match *match)
{
    size_t count = 0;
    for (size_t i = 0; i < arguments.count; i++)
        count += match(arguments.items[i], function_parameter(function, i));
    return count;
}

static bool stands_for_array(TypeId parameter)
{
    return parameter == TYPE_ANYARRAY || parameter == TYPE_ANYCOMPATIBLEARRAY;
}

static bool needs_no_exact_match(TypeId parameter)
{
    return parameter == TYPE_ANYCOMPATIBLE || parameter == TYPE_ANYCOMPATIBLEARRAY;
}

/* What an argument says of the element type. Unknown if it says nothing. */
static TypeId element_offered(TypeId argument, TypeId parameter)
{
    if (parameter <= TYPE_ANY)
        return TYPE_UNKNOWN;
    return stands_for_array(parameter) ? type_element(argument) : argument;
}

static bool fits_element(TypeId argument, TypeId parameter, TypeId element)
{
    if (parameter <= TYPE_ANY || argument == TYPE_UNKNOWN)
        return parameter != TYPE_ANYNONARRAY || !type_is_array(element);
    TypeId offered = element_offered(argument, parameter);
    if (offered == TYPE_UNKNOWN || (parameter == TYPE_ANYNONARRAY && type_is_array(argument)))
        return false;
    if (!needs_no_exact_match(parameter))
        return offered == element;
    return type_category(offered) == type_category(element) &&
           can_coerce(offered, element, CAST_IMPLICIT);
}

/* BIND-34: the element type of the pseudo-types, unknown if only literals meet them. */
static bool find_element(const Function *function, TypeIdList arguments, TypeId *element)
{
    *element = TYPE_UNKNOWN;
    for (size_t i = 0; i < arguments.count; i++) {
        TypeId parameter = function_parameter(function, i);
        *element = next_common_type(*element, element_offered(arguments.items[i], parameter));
    }
    for (size_t i = 0; i < arguments.count; i++) {
        if (!fits_element(arguments.items[i], function_parameter(function, i), *element))
            return false;
    }
    return true;
}

static FunctionList keep_callable(Arena *arena, FunctionList candidates, TypeIdList arguments)
{
    FunctionList kept = {0};
    TypeId element = TYPE_UNKNOWN;
    EACH(function, candidates)
        if (function_takes_count(*function, arguments.count) &&
            count_matches(*function, arguments, matches_implicitly) == arguments.count &&
            find_element(*function, arguments, &element))
            APPEND(arena, &kept, *function);
    return kept;
}

static FunctionList keep_most_matches(Arena *arena, FunctionList candidates, TypeIdList arguments,
                                      Match *match)
{
    FunctionList kept = {0};
    size_t most = 0;
    EACH(function, candidates) {
        size_t count = count_matches(*function, arguments, match);
        if (count > most)
            kept.count = 0;
        most = MAX(most, count);
        if (count == most)
            APPEND(arena, &kept, *function);
    }
    return kept;
}

/* What an unknown literal should become. Its category is unknown if the candidates conflict. */
typedef struct Guess {
    TypeCategory category;
    bool is_preferred;
} Guess;

static Guess guess_unknown(FunctionList candidates, size_t position)
{
    ASSERT(candidates.count > 0);
    Guess guess = {.category = type_category(function_parameter(candidates.items[0], position))};
    bool conflicts = false;
    EACH(function, candidates) {
        TypeId parameter = function_parameter(*function, position);
        if (type_category(parameter) == guess.category)
            guess.is_preferred |= type_is_preferred(parameter);
        else if (type_category(parameter) == CATEGORY_STRING)
            guess = (Guess){CATEGORY_STRING, type_is_preferred(parameter)};
        else
            conflicts = true;
    }
    return conflicts && guess.category != CATEGORY_STRING ? (Guess){0} : guess;
}

static bool fits_guesses(const Function *function, TypeIdList arguments, const Guess *guesses)
{
    for (size_t i = 0; i < arguments.count; i++) {
        TypeId parameter = function_parameter(function, i);
        if (arguments.items[i] == TYPE_UNKNOWN &&
            (type_category(parameter) != guesses[i].category ||
             type_is_preferred(parameter) != guesses[i].is_preferred))
            return false;
    }
    return true;
}

static FunctionList keep_fitting_guesses(Arena *arena, FunctionList candidates,
                                         TypeIdList arguments)
{
    Guess *guesses = NEW_ARRAY(arena, Guess, arguments.count);
    for (size_t i = 0; i < arguments.count; i++)
        guesses[i] = guess_unknown(candidates, i);

    FunctionList kept = {0};
    EACH(function, candidates)
        if (fits_guesses(*function, arguments, guesses))
            APPEND(arena, &kept, *function);
    return kept.count > 0 ? kept : candidates;
}

/* If the known arguments are all of one type, the unknown ones are taken to be of it too. */
static TypeIdList assume_all_alike(Arena *arena, TypeIdList arguments)
{
    TypeId known = TYPE_UNKNOWN;
    EACH(type, arguments) {
        if (*type != TYPE_UNKNOWN && known != TYPE_UNKNOWN && *type != known)
            return arguments;
        if (*type != TYPE_UNKNOWN)
            known = *type;
    }
    TypeIdList assumed = LIST_COPY(arena, arguments);
    EACH(type, assumed)
        *type = known;
    return assumed;
}

static FunctionList narrow(Arena *arena, FunctionList candidates, TypeIdList arguments)
{
    candidates = keep_most_matches(arena, candidates, arguments, matches_exactly);
    candidates = keep_most_matches(arena, candidates, arguments, matches_exactly_or_as_preferred);
    candidates = keep_fitting_guesses(arena, candidates, arguments);
    FunctionList alike = keep_callable(arena, candidates, assume_all_alike(arena, arguments));
    return alike.count == 1 ? alike : candidates;
}

/* BIND-3 */
FunctionList best_overloads(Arena *arena, FunctionList candidates, TypeIdList arguments,
                            bool is_operator)
{
    TypeIdList assumed = is_operator ? assume_all_alike(arena, arguments) : arguments;
    EACH(function, candidates)
        if (function_takes_count(*function, assumed.count) &&
            count_matches(*function, assumed, matches_exactly) == assumed.count)
            return (FunctionList){.items = function, .count = 1};
    candidates = keep_callable(arena, candidates, arguments);
    return candidates.count > 1 ? narrow(arena, candidates, arguments) : candidates;
}

static Error *instantiate(Arena *arena, TypeId declared, TypeId element, TypeId *type)
{
    if (element == TYPE_UNKNOWN && needs_no_exact_match(declared))
        element = TYPE_TEXT;
    *type = type_instance(declared, element);
    if (*type != TYPE_UNKNOWN)
        return NULL;
    if (element == TYPE_UNKNOWN)
        return error_new(arena, SQLSTATE_DATATYPE_MISMATCH,
                         "could not determine polymorphic type because input has type unknown");
    return error_new(arena, SQLSTATE_UNDEFINED_OBJECT, "could not find array type for data type %s",
                     type_name(element));
}

/* A function that only reads a vector must see where its subscripts start. */
static bool stays_vector(const Function *function, size_t position, TypeId argument, TypeId element)
{
    return position == 0 && stands_for_array(function->parameters[0]) &&
           !stands_for_array(function->result) && type_is_vector(argument) &&
           type_element(argument) == element;
}

Error *coerce_to_parameters(const Binder *binder, const Function *function, TermList arguments)
{
    TypeId element = TYPE_UNKNOWN;
    TypeId type = TYPE_UNKNOWN;
    find_element(function, term_types(binder, arguments), &element);
    TRY(instantiate(binder->arena, function->result, element, &type));
    for (size_t i = 0; i < arguments.count; i++) {
        Term *argument = &arguments.items[i];
        TRY(instantiate(binder->arena, function_parameter(function, i), element, &type));
        if (stays_vector(function, i, term_type(*argument), element))
            continue;
        TRY(type == TYPE_ANY ? coerce_to_any(binder, argument) : coerce(binder, argument, type));
    }
    return NULL;
}
