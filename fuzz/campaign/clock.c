#include "fuzz/campaign/clock.h"

#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

Nanoseconds clock_real_time(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECONDS + now.tv_nsec;
}

static double cpu_seconds_of(int who)
{
    struct rusage usage = {0};
    (void)getrusage(who, &usage);
    struct timeval total;
    timeradd(&usage.ru_utime, &usage.ru_stime, &total);
    return (double)total.tv_sec + (double)(total.tv_usec * MICROSECONDS) / SECONDS;
}

double clock_cpu_seconds(void)
{
    return cpu_seconds_of(RUSAGE_SELF) + cpu_seconds_of(RUSAGE_CHILDREN);
}
