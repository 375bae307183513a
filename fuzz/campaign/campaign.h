/* Keeps the cores busy with seeds, and with shrinking those that fail. See spec/campaigns.md. */
#pragma once

#include "fuzz/campaign/plan.h"
#include "fuzz/campaign/report.h"

/*
 * Returns early on SIGINT, SIGTERM or SIGHUP. `*report` lasts as long as the arena, and is set
 * even after an error, unless nothing could start.
 */
Error *campaign_run(Arena *arena, const CampaignPlan *plan, CampaignReport **report);
