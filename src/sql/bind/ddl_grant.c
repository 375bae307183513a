/* GRANT and REVOKE of privileges. */
#include <string.h>

#include "sql/bind/grant_edit.h"
#include "sql/catalog/system.h"

/* PostgreSQL's, of which those with no bit are for objects that Orrery lacks. */
static const struct {
    const char *word;
    const char *keyword;
    Privileges privilege;
} privilege_words[] = {
    {"select", "SELECT", PRIVILEGE_SELECT},
    {"insert", "INSERT", PRIVILEGE_INSERT},
    {"update", "UPDATE", PRIVILEGE_UPDATE},
    {"delete", "DELETE", PRIVILEGE_DELETE},
    {"truncate", "TRUNCATE", PRIVILEGE_TRUNCATE},
    {"references", "REFERENCES", PRIVILEGE_REFERENCES},
    {"trigger", "TRIGGER", PRIVILEGE_TRIGGER},
    {"usage", "USAGE", PRIVILEGE_USAGE},
    {"create", "CREATE", PRIVILEGE_CREATE},
    {"temporary", "TEMP", PRIVILEGE_TEMPORARY},
    {"temp", "TEMP", PRIVILEGE_TEMPORARY},
    {"connect", "CONNECT", PRIVILEGE_CONNECT},
    {"execute", "EXECUTE", 0},
    {"set", "SET", 0},
    {"alter system", "ALTER SYSTEM", 0},
};

static Error *add_privilege(const Draft *draft, ObjectKind kind, const char *word,
                            Privileges *privileges)
{
    for (size_t i = 0; i < COUNT_OF(privilege_words); i++) {
        Privileges privilege = privilege_words[i].privilege;
        if (strcmp(word, privilege_words[i].word) != 0)
            continue;
        *privileges |= privilege;
        if (privilege & privileges_of_kind(kind) ||
            (kind == OBJECT_TABLE && privilege == PRIVILEGE_USAGE))
            return NULL;
        return REFUSE(draft, SQLSTATE_INVALID_GRANT_OPERATION, "invalid privilege type %s for %s",
                      privilege_words[i].keyword,
                      kind == OBJECT_TABLE ? "relation" : object_kind_name(kind));
    }
    return REFUSE(draft, SQLSTATE_SYNTAX_ERROR, "unrecognized privilege type \"%s\"", word);
}

static Error *add_objects(const Draft *draft, const Ddl *ddl, TableName name, ObjectList *objects)
{
    FoundRelation found = {0};
    if (ddl->names_schemas) {
        ObjectList relations = {0};
        TRY(require_schema(draft->lookup, name.name, &found.object));
        TRY(check_is_not_system(draft->arena, found.object));
        TRY(check_privileges(draft->lookup, draft->role, found.object, PRIVILEGE_USAGE));
        TRY(lookup_dependents(draft->lookup, found.object->id, &relations));
        EACH(relation, relations)
            if (((*relation)->kind == OBJECT_SEQUENCE) == (ddl->object == OBJECT_SEQUENCE))
                APPEND(draft->arena, objects, *relation);
        return NULL;
    }
    TRY(object_kind_is_relation(ddl->object)
            ? require_relation(draft->lookup, name, &found)
            : find_named(draft, ddl->object, name.name, false, &found.object));
    if (found.index)
        return REFUSE(draft, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is an index", name.name);
    if (ddl->object == OBJECT_SEQUENCE && found.kind != OBJECT_SEQUENCE)
        return report_other_kind(draft->arena, name.name, OBJECT_SEQUENCE);
    APPEND(draft->arena, objects, found.object);
    return NULL;
}

static Error *find_grantees(const Draft *draft, const Ddl *ddl, ObjectIdList *grantees)
{
    EACH(name, ddl->roles) {
        const Object *role = NULL;
        if (name->kind != ROLE_NAME_PUBLIC)
            TRY(find_role(draft, *name, &role));
        APPEND(draft->arena, grantees, role ? role->id : PUBLIC_ROLE);
    }
    return NULL;
}

/* GRANT-4: of the roles that the current one acts as, the first that can grant the most. */
static Grant choose_grantor(const Authority *authority, const Object *object, Privileges wanted)
{
    if (authority_is_superuser(authority))
        return (Grant){.grantor = object->owner, .privileges = wanted};
    Grant best = {.grantor = authority->role->id};
    EACH(entry, authority->roles.entries) {
        ObjectId role = ((const Object *)entry->value)->id;
        Privileges options = role == object->owner ? wanted : 0;
        EACH(grant, object->grants)
            options |= grant->grantee == role ? grant->grantable & wanted : 0;
        if (bitset_count((Bitset){.low = options}) > bitset_count((Bitset){.low = best.privileges}))
            best = (Grant){.grantor = role, .privileges = options};
    }
    return best;
}

static void warn_of_shortfall(Draft *draft, const Ddl *ddl, const Object *object, Privileges wanted,
                              Privileges allowed)
{
    if (allowed == wanted || (allowed && ddl->granted.count == 0))
        return;
    draft->warning = REFUSE(
        draft, ddl->is_revoke ? SQLSTATE_PRIVILEGE_NOT_REVOKED : SQLSTATE_PRIVILEGE_NOT_GRANTED,
        "%s privileges %s for \"%s\"", allowed ? "not all" : "no",
        ddl->is_revoke ? "could be revoked" : "were granted", object->name);
}

/* ON TABLE serves for a sequence too. */
static Error *fit_privileges(Draft *draft, const Ddl *ddl, const Object *object, Privileges *wanted)
{
    Privileges all = privileges_of_kind(object->kind);
    if (*wanted & ~all && object->kind != OBJECT_SEQUENCE)
        return REFUSE(draft, SQLSTATE_INVALID_GRANT_OPERATION,
                      "invalid privilege type USAGE for table");
    if (*wanted & ~all)
        draft->warning = REFUSE(
            draft, SQLSTATE_INVALID_GRANT_OPERATION,
            "sequence \"%s\" only supports USAGE, SELECT, and UPDATE privileges", object->name);
    *wanted = ddl->granted.count == 0 ? all : *wanted & all;
    return NULL;
}

static Error *change_grants(Draft *draft, const Ddl *ddl, ObjectId id, Privileges wanted,
                            ObjectIdList grantees)
{
    const Authority *authority = NULL;
    const Object *object = NULL;
    TRY(lookup_authority(draft->lookup, draft->role, &authority));
    TRY(lookup_reference(draft->lookup, id, &object));
    TRY(fit_privileges(draft, ddl, object, &wanted));
    Grant grant = choose_grantor(authority, object, wanted);
    if (!grant.privileges && !privileges_held(authority, object))
        return REFUSE(draft, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for %s %s",
                      object_kind_name(ddl->object), object->name);
    warn_of_shortfall(draft, ddl, object, wanted, grant.privileges);

    /* To revoke a privilege takes its grant option too, but the option can go alone. */
    grant.grantable = ddl->with_option || ddl->is_revoke ? grant.privileges : 0;
    grant.privileges = ddl->with_option && ddl->is_revoke ? 0 : grant.privileges;
    GrantEdit edit = grant_edit_start(draft, object);
    EACH(grantee, grantees) {
        grant.grantee = *grantee;
        if (*grantee == PUBLIC_ROLE && ddl->with_option && !ddl->is_revoke)
            return REFUSE(draft, SQLSTATE_INVALID_GRANT_OPERATION,
                          "grant options can only be granted to roles");
        TRY(ddl->is_revoke ? grant_edit_remove(&edit, grant, ddl->cascades)
                           : grant_edit_add(&edit, grant));
    }
    grant_edit_finish(&edit);
    return NULL;
}

Error *bind_grant(Draft *draft, const Ddl *ddl)
{
    const Object *grantor = NULL;
    TRY(find_role(draft, ddl->role, &grantor));
    if (grantor->id != draft->role)
        return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED, "grantor must be current user");

    ObjectList objects = {0};
    ObjectIdList grantees = {0};
    Privileges wanted = 0;
    EACH(name, ddl->names)
        TRY(add_objects(draft, ddl, *name, &objects));
    TRY(find_grantees(draft, ddl, &grantees));
    EACH(word, ddl->granted)
        TRY(add_privilege(draft, ddl->object, *word, &wanted));
    EACH(object, objects)
        TRY(change_grants(draft, ddl, (*object)->id, wanted, grantees));
    return NULL;
}
