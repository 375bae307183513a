/* The steps of "Type Conversion" in PostgreSQL's manual, each of which narrows the candidates. */
#include "sql/bind/overload.h"

#include "sql/bind/coerce.h"

typedef bool Match(TypeId argument, TypeId parameter);

static bool matches_implicitly(TypeId argument, TypeId parameter)
{
    return can_coerce(argument, parameter, CAST_IMPLICIT);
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
        count += match(arguments.items[i], function->arguments[i]);
    return count;
}

static FunctionList keep_callable(Arena *arena, FunctionList candidates, TypeIdList arguments)
{
    FunctionList kept = {0};
    EACH(function, candidates)
        if ((*function)->argument_count == arguments.count &&
            count_matches(*function, arguments, matches_implicitly) == arguments.count)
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
    Guess guess = {.category = type_category(candidates.items[0]->arguments[position])};
    bool conflicts = false;
    EACH(function, candidates) {
        TypeId parameter = (*function)->arguments[position];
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
        TypeId parameter = function->arguments[i];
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
    Guess guesses[FUNCTION_MAX_ARGUMENTS] = {0};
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
FunctionList best_overloads(Arena *arena, const char *name, TypeIdList arguments, bool is_operator)
{
    TypeIdList assumed = is_operator ? assume_all_alike(arena, arguments) : arguments;
    const Function *exact = function_find(name, assumed.items, assumed.count);
    if (exact) {
        FunctionList only = {0};
        APPEND(arena, &only, exact);
        return only;
    }
    FunctionList candidates = keep_callable(arena, function_overloads(arena, name), arguments);
    return candidates.count > 1 ? narrow(arena, candidates, arguments) : candidates;
}
