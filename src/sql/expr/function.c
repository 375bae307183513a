#include "sql/expr/function.h"

#include <string.h>

#include "sql/expr/function_table.h"

const FunctionFamily *const function_families[] = {
    &array_family,    &operator_family, &ordered_set_family, &clock_family,    &compose_family,
    &datetime_family, &encoding_family, &floating_family,    &general_family,  &like_family,
    &math_family,     &regex_family,    &string_family,      &template_family, &type_family,
    &session_family,  &cluster_family,  &system_family,      &catalog_family,  NULL,
};

TypeId type_instance(TypeId declared, TypeId element)
{
    if (declared == TYPE_ANYARRAY || declared == TYPE_ANYCOMPATIBLEARRAY)
        return type_array(element);
    return declared > TYPE_ANY ? element : declared;
}

/* Most names differ in their first byte. */
static int compare_names(const char *left, const char *right)
{
    return left[0] != right[0] ? (uint8_t)left[0] - (uint8_t)right[0] : strcmp(left, right);
}

/* The family's rows that have the name. An operator sorts before all of most families. */
static inline FunctionFamily rows_named(const FunctionFamily *family, const char *name)
{
    if (compare_names(name, family->functions[0].name) < 0)
        return (FunctionFamily){0};
    size_t first = 0;
    size_t end = family->count;
    while (first < end) {
        size_t middle = (first + end) / 2;
        if (compare_names(family->functions[middle].name, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < family->count && names_equal(family->functions[end].name, name))
        end++;
    return (FunctionFamily){family->functions + first, end - first};
}

FunctionList function_overloads(Arena *arena, const char *name)
{
    FunctionList overloads = {0};
    for (const FunctionFamily *const *family = function_families; *family; family++) {
        FunctionFamily rows = rows_named(*family, name);
        for (size_t i = 0; i < rows.count; i++) {
            if (!rows.functions[i].is_internal)
                APPEND(arena, &overloads, &rows.functions[i]);
        }
    }
    return overloads;
}

static bool declares(const Function *function, const TypeId *parameters, size_t argument_count)
{
    if (!function_takes_count(function, argument_count))
        return false;
    for (size_t i = 0; i < argument_count; i++) {
        if (function_parameter(function, i) != parameters[i])
            return false;
    }
    return true;
}

const Function *function_find(const char *name, const TypeId *parameters, size_t argument_count)
{
    for (const FunctionFamily *const *family = function_families; *family; family++) {
        FunctionFamily rows = rows_named(*family, name);
        for (size_t i = 0; i < rows.count; i++) {
            if (declares(&rows.functions[i], parameters, argument_count))
                return &rows.functions[i];
        }
    }
    return NULL;
}
