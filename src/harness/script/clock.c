#include "harness/script/clock.h"

#include <sys/resource.h>
#include <time.h>

Nanoseconds clock_real_time(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECONDS + now.tv_nsec;
}

uint64_t clock_real_milliseconds(void)
{
    return (uint64_t)(clock_real_time() / MILLISECONDS);
}

static Nanoseconds cpu_time_of(int who)
{
    struct rusage usage = {0};
    (void)getrusage(who, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECONDS +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * MICROSECONDS;
}

Nanoseconds clock_cpu_time(void)
{
    return cpu_time_of(RUSAGE_SELF) + cpu_time_of(RUSAGE_CHILDREN);
}

double clock_cpu_seconds(void)
{
    return (double)clock_cpu_time() / SECONDS;
}
