/* MODEL-35: a write copies its table's list of rows, and the old lists must not pile up. */
#pragma once

#include "harness/model/model.h"

/*
 * If it is worth while, frees the lists that neither the committed database nor an open transaction
 * has. Returns whether it did: if so, of what model_version has given, only the latest is valid.
 */
bool model_sweep(Model *model);
