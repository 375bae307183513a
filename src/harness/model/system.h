/* The model's objects have ids of their own, so it cannot tell what the system catalogs show. */
#pragma once

#include "harness/model/trial.h"

/* SYSTEM-6: makes each of the calls that read the catalog or the cluster give the trial up. */
void leave_catalog_unmodelled(Trial *trial, SessionCalls *calls);
