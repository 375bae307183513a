/* SYSTEM-14: has_table_privilege and its kin. The role that is asked about comes first, if at all.
 */
#include <string.h>
#include <strings.h>

#include "server/system/families.h"
#include "server/system/inquiry.h"
#include "server/system/privilege_names.h"
#include "sql/bind/relation_name.h"

typedef struct Word {
    const char *whole;   /* as in "SELECT WITH GRANT OPTION" */
    const char *keyword; /* as in "SELECT" */
    const char *option;  /* as in "WITH GRANT OPTION", or "" */
} Word;

typedef LIST(Word) WordList;

static WordList split_words(Arena *arena, Bytes list)
{
    static const char blanks[] = " \t\n\r\f\v";
    WordList words = {0};
    for (const char *rest = bytes_to_text(arena, list);; rest++) {
        rest += strspn(rest, blanks);
        Bytes item = {(const uint8_t *)rest, strcspn(rest, ",")};
        rest += item.size;
        while (item.size > 0 && strchr(blanks, item.data[item.size - 1]))
            item.size--;
        const char *whole = bytes_to_text(arena, item);
        item.size = strcspn(whole, " ");
        APPEND(arena, &words,
               {whole, bytes_to_text(arena, item), whole + item.size + (whole[item.size] != 0)});
        if (!*rest)
            return words;
    }
}

static bool is_word(const char *text, const char *keyword)
{
    return strcasecmp(text, keyword) == 0;
}

static Error *report_unknown_privilege(Arena *arena, const Word *word)
{
    return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "unrecognized privilege type: \"%s\"",
                     word->whole);
}

static Privileges privileges_asked_about(InquiryKind kind)
{
    switch (kind) {
    case INQUIRY_ON_DATABASE:
        return privileges_of_kind(OBJECT_DATABASE);
    case INQUIRY_ON_SCHEMA:
        return privileges_of_kind(OBJECT_SCHEMA);
    case INQUIRY_ON_TABLE:
        return privileges_of_kind(OBJECT_TABLE);
    case INQUIRY_ON_SEQUENCE:
        return privileges_of_kind(OBJECT_SEQUENCE);
    default:
        return PRIVILEGES_ON_COLUMNS;
    }
}

/* RULE is no privilege any more, but the JDBC driver still asks about it. */
static Error *parse_privileges(Arena *arena, const Inquiry *inquiry, Grant *wanted)
{
    WordList words = split_words(arena, inquiry->arguments[inquiry->count - 1].bytes);
    EACH(word, words) {
        Privileges privilege = is_word(word->keyword, "TEMP") ? PRIVILEGE_TEMPORARY : 0;
        for (size_t i = 0; i < COUNT_OF(privilege_names); i++) {
            if (is_word(word->keyword, privilege_names[i].keyword))
                privilege = privilege_names[i].privilege;
        }
        bool is_obsolete = inquiry->kind == INQUIRY_ON_TABLE && is_word(word->keyword, "RULE");
        if (!(privilege & privileges_asked_about(inquiry->kind) || is_obsolete) ||
            (*word->option && !is_word(word->option, "WITH GRANT OPTION")))
            return report_unknown_privilege(arena, word);
        *(*word->option ? &wanted->grantable : &wanted->privileges) |= privilege;
    }
    return NULL;
}

/* An oid that no role has stands for one with no more than PUBLIC. */
static Error *role_at(const Inventory *inventory, const Inquiry *inquiry, size_t position,
                      ObjectId *role)
{
    const Value *value = &inquiry->arguments[position];
    if (inquiry->types[position] == TYPE_OID) {
        *role = id_of((Oid)value->integer);
        *role = inventory_role_name(inventory, *role) ? *role : PUBLIC_ROLE;
        return NULL;
    }
    const char *name = bytes_to_text(inventory->arena, value->bytes);
    *role = PUBLIC_ROLE;
    return inquiry->kind != INQUIRY_ON_ROLE && strcmp(name, "public") == 0
               ? NULL
               : inventory_find_role(inventory, name, role);
}

/* Gives the position of the argument after the role too. */
static Error *find_subject(const Inventory *inventory, const Inquiry *inquiry,
                           const Authority **authority, size_t *next)
{
    ObjectId role = inventory->lookup->identity->role;
    *next = inquiry->count - (inquiry->kind == INQUIRY_ON_COLUMN ? 3 : 2);
    if (*next > 0)
        TRY(role_at(inventory, inquiry, 0, &role));
    return inventory_authority(inventory, role, authority);
}

static Error *find_container(const Inventory *inventory, const Inquiry *inquiry, size_t position,
                             const Object **object)
{
    const Value *value = &inquiry->arguments[position];
    ObjectKind kind = inquiry->kind == INQUIRY_ON_SCHEMA ? OBJECT_SCHEMA : OBJECT_DATABASE;
    if (inquiry->types[position] == TYPE_OID) {
        *object = inventory_object(inventory, kind, (Oid)value->integer);
        return NULL;
    }
    const char *name = bytes_to_text(inventory->arena, value->bytes);
    if (kind == OBJECT_SCHEMA)
        return require_schema(inventory->lookup, name, object);
    TRY(lookup_name(inventory->lookup, ALL_DATABASES, name, object));
    return *object ? NULL
                   : error_new(inventory->arena, SQLSTATE_INVALID_CATALOG_NAME,
                               "database \"%s\" does not exist", name);
}

static Error *check_column(const Inventory *inventory, const Inquiry *inquiry, size_t position,
                           const Class *class, bool *exists)
{
    const Value *value = &inquiry->arguments[position];
    ColumnDescriptorList columns = class_columns(inventory->arena, class);
    if (inquiry->types[position] == TYPE_SMALLINT) {
        *exists = value->integer >= 1 && (size_t)value->integer <= columns.count;
        return NULL;
    }
    *exists = table_find_column(&(TableDescriptor){.columns = columns}, value->bytes) != NULL;
    return *exists ? NULL
                   : error_new(inventory->arena, SQLSTATE_UNDEFINED_COLUMN,
                               "column \"%.*s\" of relation \"%s\" does not exist",
                               BYTES_ARGUMENTS(value->bytes), class->name);
}

/* Privileges are granted on whole tables, so those on a column are its table's. */
static Error *find_relation_asked_about(const Inventory *inventory, const Inquiry *inquiry,
                                        size_t position, const Object **object)
{
    const Class *class = NULL;
    bool exists = true;
    TRY(inquiry_class(inventory, inquiry, position, &class));
    if (!class)
        return NULL;
    if (inquiry->kind == INQUIRY_ON_SEQUENCE && class->kind != OBJECT_SEQUENCE)
        return report_other_kind(inventory->arena, class->name, OBJECT_SEQUENCE);
    if (inquiry->kind == INQUIRY_ON_COLUMN)
        TRY(check_column(inventory, inquiry, position + 1, class, &exists));
    if (exists && class->index)
        *object = object_new(inventory->arena, OBJECT_TABLE, 0, 0, NULL, class->object->owner);
    else if (exists)
        *object = class->object;
    return NULL;
}

Error *answer_privilege(const Inventory *inventory, const Inquiry *inquiry, Value *answer)
{
    const Authority *authority = NULL;
    const Object *object = NULL;
    size_t position = 0;
    Grant wanted = {0};
    TRY(find_subject(inventory, inquiry, &authority, &position));
    TRY(inquiry->kind == INQUIRY_ON_DATABASE || inquiry->kind == INQUIRY_ON_SCHEMA
            ? find_container(inventory, inquiry, position, &object)
            : find_relation_asked_about(inventory, inquiry, position, &object));
    TRY(parse_privileges(inventory->arena, inquiry, &wanted));
    if (!object)
        return NULL;

    Privileges grantable = authority_includes(authority, object->owner) ? wanted.grantable : 0;
    EACH(grant, object->grants)
        grantable |= authority_includes(authority, grant->grantee) ? grant->grantable : 0;
    *answer = number_value(privileges_held(authority, object) & wanted.privileges ||
                           grantable & wanted.grantable);
    return NULL;
}

Error *answer_role(const Inventory *inventory, const Inquiry *inquiry, Value *answer)
{
    const Authority *authority = NULL;
    size_t position = 0;
    ObjectId group = NO_OBJECT;
    bool is_member = false;
    bool is_admin = false;
    TRY(find_subject(inventory, inquiry, &authority, &position));
    TRY(role_at(inventory, inquiry, position, &group));
    if (authority->role->id >= FIRST_SUPERUSER)
        TRY(find_membership(inventory->lookup, authority->role->id, group, &is_member, &is_admin));
    bool inherits = group != PUBLIC_ROLE && authority_includes(authority, group);

    bool has = authority_is_superuser(authority);
    WordList words = split_words(inventory->arena, inquiry->arguments[inquiry->count - 1].bytes);
    EACH(word, words) {
        bool asks_member = is_word(word->keyword, "MEMBER");
        bool asks_admin = is_word(word->option, "WITH ADMIN OPTION") ||
                          is_word(word->option, "WITH GRANT OPTION");
        if (!(asks_member || is_word(word->keyword, "USAGE")) || (*word->option && !asks_admin))
            return report_unknown_privilege(inventory->arena, word);
        has |= asks_admin ? is_admin : inherits || (asks_member && is_member);
    }
    *answer = number_value(has);
    return NULL;
}
