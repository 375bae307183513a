/*
 * All that the optimizer knows of one kind of operator. A new kind takes a PlanKind, a class in a
 * file operator_NAME.c, and a row of the table in operator.c.
 *
 * An operator keeps its expressions in `conjuncts`, `expressions` and `rows`, where the memo finds
 * the outer values and the subqueries that it uses.
 */
#pragma once

#include "sql/opt/dependencies.h"

typedef struct OperatorClass {
    const char *name;

    /* It gives rows as it reads them, so a parent that stops early spares it and its inputs. */
    bool is_pipelined;

    /* Optional: whatever tells two apart besides their inputs, columns, keys, conjuncts and
     * ordering. */
    void (*fingerprint)(Buffer *out, const Operator *shape);

    /*
     * Sets the columns of a new group, and any other logical properties that it can vouch for.
     * A kind that is only ever added to a group that exists needs neither this nor the next three.
     */
    void (*derive)(Memo *memo, const Operator *shape, Group *group);

    /* Optional: its keys and functional dependencies. */
    Dependencies (*depend)(const Memo *memo, const Operator *shape);

    /* Optional: adds the orderings that some plan for it could give with no sort. */
    void (*suggest)(Memo *memo, const Operator *shape, OrderingList *orderings);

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
extern const OperatorClass lookup_join_class;
extern const OperatorClass merge_join_class;
extern const OperatorClass project_set_class;
extern const OperatorClass recursion_class;
extern const OperatorClass render_class;
extern const OperatorClass scan_class;
extern const OperatorClass set_operation_class;
extern const OperatorClass sort_class;
extern const OperatorClass stream_group_class;
extern const OperatorClass top_k_class;
extern const OperatorClass union_all_class;
extern const OperatorClass values_class;
extern const OperatorClass window_class;
extern const OperatorClass work_table_class;
extern const OperatorClass write_class;

const OperatorClass *operator_class(PlanKind kind);

/* What the group's normal form suggests, or the first few of those. */
OrderingList group_cheap_orderings(Memo *memo, Group *group);

/*
 * For a class to use as they are, or to build on. Those that speak of the input are for an operator
 * that gives some or all of its input's rows, each once.
 */
Dependencies depend_on_input(const Memo *memo, const Operator *shape);
void suggest_from_inputs(Memo *memo, const Operator *shape, OrderingList *orderings);
void derive_own_columns(Memo *memo, const Operator *shape, Group *group);
void derive_from_input(Memo *memo, const Operator *shape, Group *group);
bool provide_input_ordering(Memo *memo, const Operator *member, Requirement wanted,
                            Requirement *of_inputs);

void fingerprint_number(Buffer *out, uint64_t number);
void fingerprint_columns(Buffer *out, ColumnList columns);
void fingerprint_ordering(Buffer *out, Ordering ordering);
