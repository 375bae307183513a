/*
 * What dialogues say. The first line of a template holds the directive's arguments. A later one is
 * SQL, which may be sent in any way, unless its second letter is a small one: then it stands as it
 * is. The parts of a template must agree whatever the tables hold, and whichever statement fails.
 *
 *   $t  a table      $c  a condition on it    $q  a query with one permitted answer
 *   $n  a new name   $o  options of COPY      $w  a write of the table
 *   $y  a type       $v  a literal of it      $x, $z  that value as a word, in text and in binary
 *   $s  a system relation that holds still    $e  a line that interrupts
 *
 * Each but $c and $e is the same throughout a dialogue.
 */
#pragma once

#include "base/list.h"

typedef enum Theme {
    THEME_PORTALS,
    THEME_VALUES,
    THEME_COPY,
    THEME_CATALOGS,
    THEME_SESSIONS,
    THEME_INTERRUPTIONS,
    THEME_COUNT,
} Theme;

TextList dialogue_templates(Theme theme);
