/* Gives a parsed statement its meaning against a catalog. */
#pragma once

#include "sql/bind/bound.h"
#include "sql/parse/parse.h"

/* The result borrows from the statement and from the resolver's descriptors. */
Error *bind_statement(Arena *arena, const Resolver *resolver, const Statement *statement,
                      BoundStatement *bound);
