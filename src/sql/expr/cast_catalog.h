/* Casts to and from the types of pg_catalog's columns. */
#pragma once

#include "sql/expr/kernel.h"

/* Whether this file decides the cast between two different types, and if so how. */
bool find_catalog_cast(TypeId from, TypeId to, CastContext *context, Kernel **kernel);

/* Whether the cast looks objects up, and so runs only on the gateway. */
bool cast_needs_session(TypeId from, TypeId to);

/* The reference of the call's type that a name or a number spells. */
Error *look_up_reference(const KernelCall *call, Bytes text, Bytes *reference);
