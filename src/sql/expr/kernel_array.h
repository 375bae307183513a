/* The kernels of the family in function_array.c. */
#pragma once

#include "sql/expr/kernel.h"
#include "sql/types/array.h"

/* kernel_array.c */
Kernel construct_array, take_element, take_slice, store_element, store_slice, join_arrays,
    fill_array, trim_array, count_elements, count_dimensions, describe_dimensions, length_of_array,
    lower_bound_of_array, upper_bound_of_array, join_into_text, split_into_array;

/* kernel_array_search.c */
Kernel find_position, find_positions, replace_elements, contains_array, is_contained_in_array,
    arrays_overlap, test_any_element, test_all_elements;

static inline TypeId element_type_of(const KernelCall *call, size_t position)
{
    return type_element(argument_type(call, position));
}

/* How much less than 1 the first subscript of the first argument is. */
static inline int missing_start(const KernelCall *call)
{
    return type_is_vector(argument_type(call, 0));
}

static inline ArrayBuilder result_builder(const KernelCall *call)
{
    return array_builder_create(call->arena, type_element(call->type.id));
}
