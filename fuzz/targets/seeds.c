#include "fuzz/targets/seeds.h"

#include <glob.h>

#include "fuzz/targets/target.h"
#include "harness/script/files.h"
#include "harness/script/reader.h"

Seeds seeds_create(Arena *arena, size_t most_bytes)
{
    return (Seeds){arena, most_bytes, .inputs = {.arena = arena}};
}

void seeds_add(Seeds *seeds, Bytes input)
{
    if (input.size > 0 && input.size <= seeds->most_bytes)
        map_entry(&seeds->inputs, input);
}

BytesList files_matching(Arena *arena, const char *pattern)
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        require_success(file_error(arena, pattern, "find"));
    BytesList files = {0};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Bytes contents = {0};
        require_success(file_read(arena, found.gl_pathv[i], &contents));
        APPEND(arena, &files, contents);
    }
    globfree(&found);
    return files;
}

TextList testdata_sql(Arena *arena)
{
    TextList paths = {0};
    require_success(files_find_tests(arena, "testdata", &paths));
    TextList texts = {0};
    EACH(path, paths) {
        Script script;
        require_success(script_read(arena, *path, DEFAULT_NODE_COUNT, &script));
        EACH(record, script.records) {
            if (!record->is_skipped && record->type->has_sql &&
                record->type->effect != EFFECT_HIDDEN)
                APPEND(arena, &texts, record->sql);
        }
    }
    return texts;
}
