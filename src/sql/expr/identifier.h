/* Names as SQL writes them. */
#pragma once

#include "base/buffer.h"

/* In double quotes, unless the name reads as itself without. */
void identifier_format(Buffer *out, const char *name);
