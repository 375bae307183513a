/* What a role may do. The checks fail with 42501. */
#pragma once

#include "sql/catalog/lookup.h"

typedef struct Authority {
    const Object *role;
    Map roles; /* by id: the role itself first, and then those whose privileges it inherits */
} Authority;

Error *lookup_authority(Lookup *lookup, ObjectId role, const Authority **authority);

bool authority_is_superuser(const Authority *authority);

/* Whether it acts as that role, as a superuser does for every role. */
bool authority_includes(const Authority *authority, ObjectId role);

Privileges privileges_held(const Authority *authority, const Object *object);

/* By any chain of memberships, inherited or not. Every role is a member, but no admin, of itself.
 */
Error *find_membership(Lookup *lookup, ObjectId member, ObjectId group, bool *is_member,
                       bool *is_admin);

Error *check_privileges(Lookup *lookup, ObjectId role, const Object *object, Privileges needed);

/* The rest are about the current role. A superuser has every attribute and every membership. */
Error *current_role_has(Lookup *lookup, RoleAttribute attribute, bool *has);
Error *current_role_owns(Lookup *lookup, const Object *object, bool *owns);
Error *check_any_privilege(Lookup *lookup, const Object *object, Privileges any_of);
Error *check_attribute(Lookup *lookup, RoleAttribute attribute, const char *message);
Error *check_ownership(Lookup *lookup, const Object *object);
Error *check_membership(Lookup *lookup, const Object *group);
