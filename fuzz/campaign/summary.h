/* A report as text. */
#pragma once

#include "base/buffer.h"
#include "fuzz/campaign/report.h"

/* Appends whole lines. Unless it is verbose, it cuts long lists of names short. */
void summary_format(Buffer *out, const CampaignReport *report, bool is_verbose);
