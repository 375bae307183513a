#include "host/os/machine_memory.h"

#include <stdlib.h>
#include <uv.h>

#include "host/os/files.h"

#define VERSION_2_LINE "\n0::"

/* Empty if the file cannot be read. */
static char *text_of(Arena *arena, const char *path)
{
    Bytes contents;
    return bytes_to_text(arena, files_read_small(arena, path, &contents) ? (Bytes){0} : contents);
}

uint64_t control_group_memory(Arena *arena, const char *memberships, const char *root)
{
    uint64_t least = UINT64_MAX;
    const char *line =
        strstr(arena_format(arena, "\n%s", text_of(arena, memberships)), VERSION_2_LINE);
    if (!line)
        return least;
    line += strlen(VERSION_2_LINE);
    char *group = arena_format(arena, "%.*s/", (int)strcspn(line, "\n"), line);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        const char *path = arena_format(arena, "%s%s/memory.max", root, group);
        uint64_t limit = strtoull(text_of(arena, path), NULL, 10); /* 0 for "max" */
        least = limit > 0 ? MIN(least, limit) : least;
    }
    return least;
}

/* GUARD-4: libuv 1.44 knows only the control groups of version 1, and Debian 12 has version 2. */
uint64_t machine_memory(Arena *arena)
{
    Arena *scratch = arena_create_child(arena);
    const uint64_t limits[] = {
        uv_get_total_memory(), uv_get_constrained_memory(),
        control_group_memory(scratch, "/proc/self/cgroup", "/sys/fs/cgroup")};
    arena_destroy(scratch);
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        least = limits[i] > 0 ? MIN(least, limits[i]) : least;
    return least;
}
