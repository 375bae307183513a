/* Stacks and regions, kept for the life of the process: mapping one costs more than a query. */
#pragma once

#include "runtime/host.h"

extern const HostMemory pooled_memory;
