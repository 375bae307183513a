#include "runtime/bug.h"

#include <fiu.h>

#include "runtime/state.h"

/* BUG-2: libfiu alone is not enough, since anything in the process may enable a point. */
bool bug_is_on(const Runtime *runtime, const char *id)
{
    return runtime->host->has_planted_bugs && fiu_fail(id);
}
