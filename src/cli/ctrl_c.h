/* Lets Ctrl-C end a search with what it has found, rather than end the process. */
#pragma once

#include <stdbool.h>

/* Both leave SIGINT ignored if it was, as it is in a shell's background job. */
void ctrl_c_catch(void);
void ctrl_c_release(void);

bool ctrl_c_was_pressed(void);
