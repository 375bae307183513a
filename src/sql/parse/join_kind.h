/* The joins that SQL can write, the same in the syntax tree and in the bound tree. */
#pragma once

typedef enum JoinKind {
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_RIGHT,
    JOIN_FULL,
} JoinKind;
