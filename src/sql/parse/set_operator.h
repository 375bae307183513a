/* How the rows of queries are combined, the same in the syntax tree and in the bound tree. */
#pragma once

typedef enum SetOperator {
    SET_UNION,
    SET_INTERSECT,
    SET_EXCEPT,
} SetOperator;

/* As in "UNION". */
const char *set_operator_keyword(SetOperator set_operator);
