/* What a DDL statement comes to: descriptors to store or remove, and what becomes of rows. */
#pragma once

#include "sql/catalog/object.h"

/*
 * Of a table, an index whose id is only in `after` is to be filled, and one whose id is only in
 * `before` emptied.
 */
typedef struct CatalogChange {
    const Object *before; /* NULL if the object is new */
    const Object *after;  /* NULL if it is dropped; `before` itself if only rows change */
    bool truncates;
    bool is_consulted; /* its rows are read to prove a foreign key to it */
    TextList unproven; /* the constraints that its rows must be checked against */

    /*
     * Each column of a rewritten row, from the columns of the old one; NULL for a new hidden key.
     * Empty if the rows stay as they are.
     */
    ExprList values;
} CatalogChange;

typedef LIST(CatalogChange) CatalogChangeList;

/* A heading for each change, and under it the descriptor of a table or a view. */
void catalog_changes_format(Buffer *out, CatalogChangeList changes);
