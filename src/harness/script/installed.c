#include "harness/script/installed.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/script/files.h"

/* Beside the program's directory: installed, built, and built as a variant. */
static const char *const places[] = {"share/orrery", "testdata", "../testdata"};

/* From the working directory if it lies there, which keeps the paths in reports short. */
static const char *shorten(Arena *arena, const char *path)
{
    char here[PATH_MAX];
    size_t size = getcwd(here, sizeof here) ? strlen(here) : 0;
    bool is_below = size > 1 && strncmp(path, here, size) == 0 && path[size] == '/';
    return arena_copy_text(arena, is_below ? path + size + 1 : path);
}

Error *installed_find(Arena *arena, const char *name, const char **directory)
{
    char program[PATH_MAX];
    char found[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return file_error(arena, "/proc/self/exe", "find the program");
    *strrchr(program, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (realpath(arena_format(arena, "%s/../%s/%s", program, places[i], name), found)) {
            *directory = shorten(arena, found);
            return NULL;
        }
    }
    return error_new(arena, SQLSTATE_UNDEFINED_OBJECT,
                     "cannot find the %s suite, which belongs in %s/../%s/%s", name, program,
                     places[0], name);
}
