/* An object's grants while a statement changes them. Private. */
#pragma once

#include "sql/bind/ddl.h"

typedef struct GrantEdit {
    Draft *draft;
    const Object *object;
    Map grants; /* of Grant, by grantee and grantor; some may be empty */
} GrantEdit;

GrantEdit grant_edit_start(Draft *draft, const Object *object);
void grant_edit_finish(const GrantEdit *edit);

/* 0LP01 if a grant option would go back to where it came from. */
Error *grant_edit_add(GrantEdit *edit, Grant added);

/* What the grantee passed on goes too, if it cascades, and is otherwise 2BP01. */
Error *grant_edit_remove(GrantEdit *edit, Grant removed, bool cascades);
