/* Makes one report of what campaigns have left in their directories. */
#pragma once

#include "fuzz/campaign/report.h"

typedef struct MergePlan {
    TextList directories;
    TextList known_directories;
    const char *out; /* gets the report and a file for each new signature; may be NULL */
} MergePlan;

/* `*report` lasts as long as the arena. */
Error *reports_merge(Arena *arena, const MergePlan *plan, CampaignReport **report);
