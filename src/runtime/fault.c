#include "runtime/fault.h"

#include <fiu.h>

#include "runtime/state.h"

#ifndef FIU_ENABLE
#error "Without FIU_ENABLE, libfiu compiles every fault point away."
#endif

#define SHORTEST_DELAY (10 * MICROSECONDS)
#define LONGEST_DELAY (50 * MILLISECONDS)

bool fault_fires(Runtime *runtime, const char *point)
{
    if (!runtime->operations->reach_fault_point)
        return false; /* SERVER-9: whatever else in the process may have told libfiu */
    reach_note(runtime, MARK_FAULT_POINT, point);
    if (!runtime->operations->reach_fault_point(runtime->host, point) || !fiu_fail(point))
        return false;
    reach_note(runtime, MARK_FIRED_POINT, point);
    EVENT(runtime, "fault-fired", TEXT_FIELD("point", point));
    return true;
}

void fault_delay(Runtime *runtime, const char *point)
{
    if (!runtime->operations->reach_fault_point) {
        fiber_work(runtime, SHORTEST_DELAY); /* so a loop around it still lets others run */
        return;
    }
    if (!fault_fires(runtime, point)) {
        fiber_yield(runtime);
        return;
    }
    uint64_t bits = runtime_choose(runtime, point, UINT64_MAX);
    fiber_sleep(runtime, (Nanoseconds)choice_spread(bits, SHORTEST_DELAY, LONGEST_DELAY));
}
