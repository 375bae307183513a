/* What a statement found in its session's query cache. See spec/query-cache.md. */
#pragma once

typedef enum CacheOutcome {
    CACHE_UNUSED, /* it is no query and no write */
    CACHE_HIT,

    /* No plan is kept after these. */
    MISS_NEW,
    MISS_OWN_DDL,
    MISS_TOO_LARGE,
    MISS_UNSTABLE,

    MISS_NO_PLAN,

    /* There was a plan, and it was stale. */
    MISS_ROLE,
    MISS_SEARCH_PATH,
    MISS_CONVENTIONS,
    MISS_OPTIMIZER,
    MISS_NAME,
    MISS_DEFINITION,
    MISS_PRIVILEGES,
    MISS_STATISTICS,
} CacheOutcome;

/* Of a miss, as in "search-path". */
const char *cache_miss_cause(CacheOutcome miss);
