/*
 * All that the optimizer knows of one kind of operator. A new kind takes a PlanKind, a class in a
 * file operator_NAME.c, and a row of the table in operator.c.
 *
 * An operator keeps its expressions in `conjuncts`, `expressions` and `rows`, where the memo finds
 * the outer values and the subqueries that it uses.
 */
#pragma once

#include "sql/opt/memo.h"

typedef struct OperatorClass {
    const char *name;

    /* It gives rows as it reads them, so a parent that stops early spares it and its inputs. */
    bool is_pipelined;

    /* Optional: whatever tells two apart besides their inputs, columns, keys and conjuncts. */
    void (*fingerprint)(Buffer *out, const Operator *shape);

    /* Sets the columns of a new group, and any other logical properties that it can vouch for. */
    void (*derive)(Memo *memo, const Operator *shape, Group *group);

    /* About how many rows it gives. If absent, as many as its input. */
    double (*estimate)(const Memo *memo, const Operator *shape);

    /* Of giving all its rows, apart from its inputs; see cost.h. If absent, 1 for each row. */
    double (*cost)(const Memo *memo, const Group *group, const Operator *member);

    /*
     * Whether it can give its rows in the wanted ordering, and what it then asks of each input.
     * If absent, it gives no ordering and asks for none.
     */
    bool (*provide)(Memo *memo, const Operator *member, Requirement wanted, Requirement *of_inputs);

    /* Fills in a node that has the `needed` columns, and may have others. See extract.h. */
    void (*extract)(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node);

    /* The node's line, without estimates. See plan_format.h. */
    void (*format)(Buffer *out, const QueryPlan *plan, const PlanNode *node);
} OperatorClass;

extern const OperatorClass distinct_class;
extern const OperatorClass fetch_class;
extern const OperatorClass filter_class;
extern const OperatorClass group_class;
extern const OperatorClass hash_join_class;
extern const OperatorClass index_join_class;
extern const OperatorClass lateral_class;
extern const OperatorClass limit_class;
extern const OperatorClass project_set_class;
extern const OperatorClass recursion_class;
extern const OperatorClass render_class;
extern const OperatorClass scan_class;
extern const OperatorClass set_operation_class;
extern const OperatorClass sort_class;
extern const OperatorClass union_all_class;
extern const OperatorClass values_class;
extern const OperatorClass window_class;
extern const OperatorClass work_table_class;
extern const OperatorClass write_class;

const OperatorClass *operator_class(PlanKind kind);

/* For a class to use as they are, or to build on. */
void derive_own_columns(Memo *memo, const Operator *shape, Group *group);
void derive_from_input(Memo *memo, const Operator *shape, Group *group);
bool provide_input_ordering(Memo *memo, const Operator *member, Requirement wanted,
                            Requirement *of_inputs);

void fingerprint_number(Buffer *out, uint64_t number);
void fingerprint_columns(Buffer *out, ColumnList columns);
void fingerprint_ordering(Buffer *out, Ordering ordering);
