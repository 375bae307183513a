/*
 * A window call is replaced by its result column as soon as it is bound. What the calls and their
 * windows read is gathered in the scope, where a grouping may rewrite it, and is computed at last.
 */
#pragma once

#include "sql/bind/scope.h"

/* Makes the windows of the WINDOW clause known by name. */
Error *windowing_start(Scope *scope, const Select *select);

/* The definition that the OVER of a call means. */
Error *windowing_find(Scope *scope, const WindowSyntax *over, WindowDefinition **definition);

/* Its position among the scope's inputs, by which calls and definitions refer to it. */
uint32_t windowing_add_input(Scope *scope, const Expr *input);

/* Binds the definitions, after every other clause. */
Error *bind_window_definitions(Scope *scope);

/* The input with a column added for each call. */
const Relation *windowing_finish(Scope *scope, const Relation *input);

/* 42P20, unless the call's position is nowhere. */
Error *forbid_window_call(const Binder *binder, Position call, const char *clause);
