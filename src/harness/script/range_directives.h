/* The directives that place, change and show the ranges of a table or an index. */
#pragma once

#include "harness/script/script.h"

HeaderReader layout_read; /* the record's details are a Layout */
Performer layout_perform;
