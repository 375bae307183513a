/* array_agg and string_agg, whose input may come in any order that ORDER BY allows (MODEL-9). */
#pragma once

#include "harness/model/rows.h"

/* Each row is an element, or else a string and its delimiter. There is at least one. */
struct Collection {
    TypeId type;
    Runs runs;
};

/* It is open if some run has rows that differ. */
Cell *collection_cell(Trial *trial, Collection collection);

Value collection_choose(Trial *trial, const Collection *collection);
bool collection_permits(Trial *trial, const Collection *collection, Bytes value);
