/* Reads a trace back, from text or from JSON Lines. */
#pragma once

#include "harness/trace/recording.h"

/*
 * TRACE-2: every field becomes text, so that the two forms compare equal. Headings are passed over.
 * The message of an error starts with "NAME:LINE:", or "NAME:".
 */
Error *trace_read(Arena *arena, const char *name, Bytes text, EventList *events);
