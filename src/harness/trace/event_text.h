/* Events as lines of text. Neither function adds a newline. */
#pragma once

#include "base/buffer.h"
#include "runtime/event.h"

/* `#12 0.001250000s n2 flow-started flow=7 gateway=1 cause=#9`, with no cause if it is 0. */
void event_format(Buffer *line, const Event *event);

/* `n2 flow-started flow=7 gateway=1`: what stays when a seed only changes the timing. */
void event_format_untimed(Buffer *line, const Event *event);
