#include "cli/conform_options.h"

#include <string.h>
#include <unistd.h>

#include "cli/options.h"
#include "harness/script/files.h"
#include "harness/script/installed.h"
#include "harness/script/words.h"

enum {
    DEFAULT_TIMEOUT_SECONDS = 60,
};

static Error *read_level(Arena *arena, Bytes word, KitOptions *kit)
{
    size_t level = word_position(word, level_names());
    if (bytes_are_text(word, "all"))
        memset(kit->claims, true, sizeof kit->claims);
    else if (level < LEVEL_COUNT)
        kit->claims[level] = true;
    else
        return WRONG_CALL(arena, "--level takes all, %s, not \"%.*s\"",
                          names_as_choice(arena, level_names()), BYTES_ARGUMENTS(word));
    return NULL;
}

static Error *read_levels(Arena *arena, TextList lists, KitOptions *kit)
{
    EACH(list, lists) {
        Bytes rest = bytes_of_text(*list);
        do
            TRY(read_level(arena, without_leading_blanks(take_until(&rest, ',')), kit));
        while (rest.size > 0);
    }
    return NULL;
}

/* A word with no dot or slash names one of the suite's. */
static Error *find_profile(Arena *arena, const char *given, const char **path)
{
    const char *suite = NULL;
    TextList paths = {0};
    TextList names = {0};
    *path = given;
    if (strpbrk(given, "./"))
        return NULL;
    TRY(installed_find(arena, "conformance", &suite));
    TRY(files_find(arena, arena_format(arena, "%s/profiles", suite), ".json", &paths));
    EACH(other, paths) {
        const char *file = path_name(*other);
        APPEND(arena, &names, arena_format(arena, "%.*s", (int)strcspn(file, "."), file));
        *path = *other;
        if (strcmp(LAST(names), given) == 0)
            return NULL;
    }
    return WRONG_CALL(arena, "--profile takes a file's path, %s, not \"%s\"",
                      names_as_choice(arena, names), given);
}

static Error *read_profile(Arena *arena, const char *layout_name, ConformOptions *options)
{
    Profile *profile = &options->kit.profile;
    if (!options->profile)
        return layout_name ? WRONG_CALL(arena, "--layout needs --profile") : NULL;
    TRY(find_profile(arena, options->profile, &options->profile_path));
    TRY(profile_read(arena, options->profile_path, profile));
    if (!layout_name)
        return NULL;
    TextList names = {0};
    EACH(layout, profile->layouts)
        APPEND(arena, &names, layout->name);
    size_t position = word_position(bytes_of_text(layout_name), names);
    if (position == names.count)
        return WRONG_CALL(arena, "--layout takes %s, not \"%s\"", names_as_choice(arena, names),
                          layout_name);
    profile->layouts.items += position;
    profile->layouts.count = 1;
    return NULL;
}

static Error *read_operands(Arena *arena, unsigned timeout_seconds, ConformOptions *options)
{
    if (options->paths.count == 0)
        return WRONG_CALL(arena, "conform needs the URL of a server");
    const char *url = options->paths.items[0];
    if (access(url, F_OK) == 0)
        return WRONG_CALL(arena, "the URL comes before the paths; postgresql:// leaves it all to "
                                 "the PG* variables");
    TRY(target_parse(arena, url, timeout_seconds, &options->target));
    REMOVE_AT(options->paths, 0);
    EACH(path, options->paths) { /* CONFORM-2: a missing file would be named. */
        if (strstr(*path, "://") || strstr(*path, "password="))
            return WRONG_CALL(arena, "the URL must be one argument; put it in quotes");
    }
    if (options->paths.count > 0)
        return NULL;
    APPEND(arena, &options->paths, NULL);
    return installed_find(arena, "conformance", &LAST(options->paths));
}

/* ISOLATION-4 */
void conform_ask_for_isolation(Arena *arena, Isolation isolation, Target *target)
{
    char *setting =
        arena_format(arena, ISOLATION_SETTING "=%s", isolation_names().items[isolation]);
    for (char *dash = strchr(setting, '-'); dash; dash = strchr(dash, '-'))
        *dash = ' ';
    EACH(old, target->settings) {
        if (text_has_word(*old, ISOLATION_SETTING))
            *old = setting;
    }
}

Error *conform_options_parse(Arena *arena, const Invocation *invocation, ConformOptions *options)
{
    const char *timeout = NULL;
    uint64_t isolation = ISOLATION_SERIALIZABLE;
    TextList levels = {0};
    const char *layout = NULL;
    *options = (ConformOptions){.program = invocation->program};
    const Option table[] = {
        {"--level", .texts = &levels},
        {"--case", .texts = &options->kit.names},
        {"--strict", .is_given = &options->kit.is_strict},
        {"--isolation", .number = &isolation, .choices = isolation_names()},
        {"--profile", .text = &options->profile},
        {"--layout", .text = &layout},
        {"--known", .text = &options->known.path},
        {"--write-known", .text = &options->known.next_path},
        {"--junit", .text = &options->junit_path},
        {"--json", .text = &options->json_path},
        {"--html", .text = &options->html_path},
        {"--timeout", .text = &timeout},
        {"--verbose", 'v', .is_given = &options->is_verbose},
        {"--help", 'h', .is_given = &options->wants_help},
    };
    TRY(options_parse(arena, invocation, table, COUNT_OF(table), &options->paths));
    if (options->wants_help)
        return NULL;
    Nanoseconds patience = DEFAULT_TIMEOUT_SECONDS * SECONDS;
    if (timeout)
        TRY(option_read_timeout(arena, timeout, &patience));
    TRY(read_operands(arena, seconds_rounded_up(patience), options));
    options->kit.isolation = (Isolation)isolation;
    conform_ask_for_isolation(arena, options->kit.isolation, &options->target);
    TRY(read_levels(arena, levels, &options->kit));
    return read_profile(arena, layout, options);
}

static void append_option(Buffer *command, const char *name, const char *value)
{
    buffer_format(command, " %s ", name);
    append_shell_word(command, value);
}

const char *conform_options_repeat(Arena *arena, const ConformOptions *options, const char *path,
                                   const CaseResult *result)
{
    const KitOptions *kit = &options->kit;
    Buffer command = {.arena = arena};
    append_shell_word(&command, options->program);
    append_option(&command, "conform", options->target.printable);
    buffer_append_text(&command, path[0] == '-' ? " ./" : " ");
    append_shell_word(&command, path);
    if (kit->isolation != ISOLATION_SERIALIZABLE)
        append_option(&command, "--isolation", isolation_names().items[kit->isolation]);
    if (options->target.timeout_seconds != DEFAULT_TIMEOUT_SECONDS)
        buffer_format(&command, " --timeout %u", options->target.timeout_seconds);
    if (!result || !result->name)
        return buffer_text(&command);

    append_option(&command, "--case", result->name[0] == '-' ? result->id : result->name);
    if (result->verdict == VERDICT_UNSUPPORTED && result->is_against)
        append_option(&command, "--level", result->level);
    if (result->layout) {
        append_option(&command, "--profile", options->profile);
        append_option(&command, "--layout", result->layout);
    }
    buffer_append_text(&command, kit->is_strict ? " --strict" : "");
    return buffer_text(&command);
}
