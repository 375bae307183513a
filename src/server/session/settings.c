#include "server/session/settings.h"

#include <string.h>
#include <strings.h>

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

#define EACH_TEXT(name, settings)                                                                  \
    for (const char *(name) = (settings)->texts; *(name); (name) = after(after(name)))

void settings_copy(Settings *to, const Settings *from)
{
    const char *end = from->texts;
    while (*end)
        end = after(after(end));
    memcpy(to, from, offsetof(Settings, texts) + (size_t)(end - from->texts) + 1);
}

const char *settings_text(const Settings *settings, const char *name)
{
    EACH_TEXT(kept, settings)
    {
        if (strcasecmp(kept, name) == 0)
            return after(kept);
    }
    return NULL;
}

static void append_pair(Buffer *texts, const char *name, const char *value)
{
    buffer_append(texts, (Bytes){(const uint8_t *)name, strlen(name) + 1});
    buffer_append(texts, (Bytes){(const uint8_t *)value, strlen(value) + 1});
}

static void replace_texts(Settings *settings, Buffer *texts)
{
    buffer_append_byte(texts, 0);
    memcpy(settings->texts, texts->data, texts->size);
}

Error *settings_put_text(Settings *settings, Arena *arena, const char *name, const char *value)
{
    Buffer texts = {.arena = arena};
    EACH_TEXT(kept, settings)
    {
        if (strcasecmp(kept, name) != 0)
            append_pair(&texts, kept, after(kept));
    }
    if (value)
        append_pair(&texts, name, value);
    if (texts.size >= SETTING_TEXT_BYTES)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the session's settings are longer than the limit of %d bytes",
                         SETTING_TEXT_BYTES);
    replace_texts(settings, &texts);
    return NULL;
}

void settings_reset(Settings *settings, Arena *arena)
{
    Buffer texts = {.arena = arena};
    EACH_TEXT(kept, settings)
    {
        if (setting_name_is_custom(kept))
            append_pair(&texts, kept, "");
    }
    Identity identity = identity_of(settings->identity.login_user, settings->identity.database);
    identity.session_user = settings->identity.session_user;
    identity.role = settings->identity.role;
    identity.temporary_schema = settings->identity.temporary_schema;
    *settings = (Settings){.identity = identity,
                           .has_role = settings->has_role,
                           .has_commit_actions = settings->has_commit_actions};
    replace_texts(settings, &texts);
}

bool setting_name_is_custom(const char *name)
{
    return strchr(name, '.') != NULL;
}

void characteristics_set(Characteristics *characteristics, TransactionMode mode)
{
    if (mode_is_isolation_level(mode))
        characteristics->isolation = mode;
    else if (mode == MODE_READ_ONLY || mode == MODE_READ_WRITE)
        characteristics->is_read_only = mode == MODE_READ_ONLY;
    else
        characteristics->is_deferrable = mode == MODE_DEFERRABLE;
}

bool characteristics_have(Characteristics characteristics, TransactionMode mode)
{
    if (mode_is_isolation_level(mode))
        return characteristics.isolation == mode;
    if (mode == MODE_READ_ONLY || mode == MODE_READ_WRITE)
        return characteristics.is_read_only == (mode == MODE_READ_ONLY);
    return characteristics.is_deferrable == (mode == MODE_DEFERRABLE);
}
