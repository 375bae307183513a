/* The passes that make a sketch smaller. Each is in a file of its own. */
#pragma once

#include "fuzz/shrink/proposals.h"

typedef void Reduction(Proposals *proposals);

Reduction drop_aftermath;    /* all that follows the failure */
Reduction drop_records;      /* runs of them */
Reduction drop_sessions;     /* with their records; and transactions, and their brackets */
Reduction drop_transactions; /* of clients, whole */
Reduction drop_statements;   /* inside the transactions of clients */
Reduction drop_messages;     /* of dialogues */
Reduction simplify_checks;
Reduction drop_faults; /* from the list of those that are seeded */
Reduction drop_growth; /* but not the nodes that it adds */
Reduction drop_nodes;
Reduction drop_rows;       /* of an INSERT */
Reduction merge_inserts;   /* into one table */
Reduction drop_syntax;     /* clauses, joins, operands and words */
Reduction drop_columns;    /* from a table and from the rows that are put in it */
Reduction simplify_values; /* literals and types */
Reduction drop_settings;   /* of the cluster line */
Reduction drop_arguments;  /* of directives, and turns of clients */
Reduction tidy_text;       /* blanks, comments and round numbers */
