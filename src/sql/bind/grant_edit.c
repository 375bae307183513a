#include "sql/bind/grant_edit.h"

static Grant *grant_between(GrantEdit *edit, ObjectId grantee, ObjectId grantor)
{
    ObjectId pair[] = {grantee, grantor};
    MapEntry *entry = map_entry(&edit->grants, (Bytes){(const uint8_t *)pair, sizeof pair});
    if (!entry->value)
        entry->value =
            arena_copy(edit->grants.arena, &(Grant){grantee, grantor, 0, 0}, sizeof(Grant));
    return entry->value;
}

static void merge(GrantEdit *edit, Grant added)
{
    Grant *grant = grant_between(edit, added.grantee, added.grantor);
    grant->privileges |= added.privileges;
    grant->grantable |= added.grantable;
}

static GrantEdit edit_of(Draft *draft, Arena *arena, const Object *object, GrantList grants)
{
    GrantEdit edit = {draft, object, {.arena = arena}};
    EACH(grant, grants)
        merge(&edit, *grant);
    return edit;
}

GrantEdit grant_edit_start(Draft *draft, const Object *object)
{
    return edit_of(draft, draft->arena, object, object->grants);
}

static GrantList current_grants(const GrantEdit *edit, Arena *arena)
{
    GrantList grants = {0};
    EACH(entry, edit->grants.entries) {
        const Grant *grant = entry->value;
        if (grant->privileges)
            APPEND(arena, &grants, *grant);
    }
    return grants;
}

void grant_edit_finish(const GrantEdit *edit)
{
    draft_edit(edit->draft, edit->object)->grants = current_grants(edit, edit->draft->arena);
}

static Error *find_grantable(const GrantEdit *edit, ObjectId role, Privileges *grantable)
{
    const Authority *authority = NULL;
    TRY(lookup_authority(edit->draft->lookup, role, &authority));
    *grantable = authority_includes(authority, edit->object->owner) ? UINT32_MAX : 0;
    EACH(entry, edit->grants.entries) {
        const Grant *grant = entry->value;
        *grantable |= authority_includes(authority, grant->grantee) ? grant->grantable : 0;
    }
    return NULL;
}

/* GRANT-6 */
Error *grant_edit_remove(GrantEdit *edit, Grant removed, bool cascades)
{
    GrantList removals = {0};
    APPEND(edit->draft->arena, &removals, removed);
    for (size_t i = 0; i < removals.count; i++) {
        Grant removal = removals.items[i];
        Grant *grant = grant_between(edit, removal.grantee, removal.grantor);
        Privileges lost = grant->grantable & removal.grantable;
        Privileges kept = 0;
        grant->privileges &= ~removal.privileges;
        grant->grantable &= ~removal.grantable;
        if (!lost || grant->grantee == edit->object->owner)
            continue;
        TRY(find_grantable(edit, grant->grantee, &kept));
        lost &= ~kept;
        EACH(entry, edit->grants.entries) {
            const Grant *passed = entry->value;
            if (passed->grantor != grant->grantee || !(passed->privileges & lost))
                continue;
            if (!cascades)
                return REFUSE(edit->draft, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                              "dependent privileges exist");
            APPEND(edit->draft->arena, &removals, {passed->grantee, passed->grantor, lost, lost});
        }
    }
    return NULL;
}

/* GRANT-5: the grantor must hold the option even if the grantee were to lose every one. */
static Error *check_circularity(const GrantEdit *edit, Grant added)
{
    Arena *scratch = arena_create_child(edit->draft->arena);
    GrantList grants = current_grants(edit, scratch);
    GrantEdit trial = edit_of(edit->draft, scratch, edit->object, grants);
    EACH(grant, grants)
        if (grant->grantee == added.grantee && grant->grantable)
            TRY(grant_edit_remove(&trial, *grant, true));
    Privileges independent = 0;
    TRY(find_grantable(&trial, added.grantor, &independent));
    arena_destroy(scratch);
    if (!(added.grantable & ~independent))
        return NULL;
    return REFUSE(edit->draft, SQLSTATE_INVALID_GRANT_OPERATION,
                  "grant options cannot be granted back to your own grantor");
}

Error *grant_edit_add(GrantEdit *edit, Grant added)
{
    if (added.grantable && added.grantor != edit->object->owner)
        TRY(check_circularity(edit, added));
    merge(edit, added);
    return NULL;
}

void transfer_ownership(Draft *draft, const Object *object, ObjectId owner)
{
    Object *edited = draft_edit(draft, object);
    EACH(grant, edited->grants) {
        grant->grantee = grant->grantee == edited->owner ? owner : grant->grantee;
        grant->grantor = grant->grantor == edited->owner ? owner : grant->grantor;
    }
    edited->owner = owner;
    GrantEdit merged = grant_edit_start(draft, edited);
    grant_edit_finish(&merged);
}
