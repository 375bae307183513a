/* Puts off the end of the process until what it made on a server is removed. */
#pragma once

#include <stdbool.h>

/* From now on the first SIGINT, SIGTERM or SIGHUP is only noted. */
void interrupts_defer(void);

bool interrupt_is_pending(void);

/* Ends the process by the signal that was noted, if any. */
void interrupts_resume(void);
