/* What to try after a common mistake, in PostgreSQL's words. */
#pragma once

#include "base/error.h"

/* A constant text, or NULL. It follows from the message, so it does not travel between nodes. */
const char *hint_for(const Error *error);
