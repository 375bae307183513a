#include "base/base_fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "host/os/machine_memory.h"

static const char *put(Arena *arena, const char *root, const char *name, const char *text)
{
    const char *path = arena_format(arena, "%s/%s", root, name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
    return path;
}

static uint64_t limit_of(Arena *arena, const char *root, const char *memberships)
{
    return control_group_memory(arena, put(arena, root, "memberships", memberships), root);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

/* GUARD-4 */
static void the_tightest_control_group_counts(void **state)
{
    Arena *arena = *state;
    char root[] = "/tmp/orrery-XXXXXX";
    assert_non_null(mkdtemp(root));
    assert_int_equal(mkdir(arena_format(arena, "%s/slice", root), 0700), 0);
    assert_int_equal(mkdir(arena_format(arena, "%s/slice/unit", root), 0700), 0);
    put(arena, root, "slice/unit/memory.max", "max\n");
    assert_int_equal(limit_of(arena, root, "0::/slice/unit\n"), UINT64_MAX);

    put(arena, root, "slice/memory.max", "6000000000\n");
    assert_int_equal(limit_of(arena, root, "0::/slice/unit\n"), 6000000000);
    put(arena, root, "slice/unit/memory.max", "5000\n");
    assert_int_equal(limit_of(arena, root, "1:cpu:/\n0::/slice/unit\n"), 5000);

    put(arena, root, "memory.max", "4000\n"); /* as a container sees its own */
    assert_int_equal(limit_of(arena, root, "0::/\n"), 4000);
    assert_int_equal(limit_of(arena, root, "0::/slice/unit\n"), 4000);
    assert_int_equal(limit_of(arena, root, "10:memory:/slice\n"), UINT64_MAX);

    assert_int_equal(nftw(root, remove_entry, 4, FTW_DEPTH), 0);
    assert_int_equal(control_group_memory(arena, root, root), UINT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_tightest_control_group_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
