/* What the functions of sequences, and the others that need a session, do in it. */
#pragma once

#include "server/session/state.h"

/* They work within whichever transaction the session then has. */
SessionCalls session_calls_of(Session *session);
