#include "base/base_fixture.h"

static Heap *heap;
static Arena *test_arena; /* since a test may put something else in its state */

int arena_set_up(void **state)
{
    heap = heap_create();
    *state = test_arena = arena_create(heap);
    return 0;
}

int arena_tear_down(void **state)
{
    arena_destroy(test_arena);
    *state = NULL;
    heap_destroy(heap);
    return 0;
}

void check_error(const Error *error, const char *sqlstate, const char *file, int line)
{
    if (sqlstate ? error_is(error, sqlstate) : !error)
        return;
    print_error("expected %s, got %s %s\n", sqlstate ? sqlstate : "success",
                error ? error->sqlstate : "success", error ? error->message : "");
    _fail(file, line);
}
