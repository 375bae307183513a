/* Binds expressions. A result may still be an unknown literal, which its user gives a type. */
#pragma once

#include "sql/bind/coerce.h"
#include "sql/bind/scope.h"

Error *bind_term(Scope *scope, const Syntax *syntax, Term *term);
Error *bind_terms(Scope *scope, SyntaxList list, TermList *terms);

/* A whole expression of a clause. `clause` is as in Scope. */
Error *bind_clause(Scope *scope, const char *clause, const Syntax *syntax, Term *term);

/* The same for the boolean argument of `construct`. Gives NULL for NULL. */
Error *bind_condition(Scope *scope, const char *clause, const char *construct, const Syntax *syntax,
                      const Expr **condition);

/* One for each kind of syntax, or for a few alike. None heeds `is_negated`: bind_term does. */
typedef Error *SyntaxBinder(Scope *scope, const Syntax *syntax, const Expr **result);

/* array.c */
SyntaxBinder bind_array, bind_subscript, bind_field, bind_array_test;

/* Field "x" or "n" of a TYPE_ARRAY_ENTRY. NULL for any other name. */
const Expr *entry_field(const Binder *binder, const Expr *entry, const char *name);

/* ARRAY[...] under a cast, which gives each element its type. */
Error *bind_array_as(Scope *scope, const Syntax *syntax, Type type, const Expr **result);

/* The array after an assignment to an element, or with two subscripts to a slice (EXPR-67). */
Error *bind_array_store(Scope *scope, Name column, const Expr *array, SyntaxList subscripts,
                        Term value, const Expr **result);

/* cast.c */
SyntaxBinder bind_cast, bind_collation;

/* pg_typeof(x), and a cast that is written as a call. Gives no result for any other call. */
Error *make_type_call(const Binder *binder, const Syntax *call, TermList arguments,
                      const Expr **result);

/* call.c */
SyntaxBinder bind_operator, bind_call;
Error *report_no_overload(const Binder *binder, const Syntax *syntax, TermList arguments,
                          bool is_ambiguous);

/* The same for an operator whose operands are bound already. */
Error *make_operator(Scope *scope, const Syntax *syntax, TermList operands, const Expr **result);

/* The overload that the arguments of the call or the operator choose, applied to them. */
Error *make_call(const Binder *binder, const Syntax *syntax, FunctionList overloads,
                 TermList arguments, const Expr **result);

/* A call that is no aggregate, of the best of these overloads. */
Error *bind_call_among(Scope *scope, const Syntax *syntax, FunctionList overloads,
                       const Expr **result);

/* outer_aggregate.c. Has `bind` bind an aggregate's call in the scope of the query that it belongs
 * to. */
Error *bind_at_own_level(Scope *scope, const Syntax *call, SyntaxBinder *bind, const Expr **result);

/* group_by.c */
SyntaxBinder bind_grouping_call;

/* row.c. NULL unless the syntax is a comparison or a test of a row constructor. */
SyntaxBinder *row_binder(const Syntax *syntax);

/* IS [NOT] NULL of the row that `star` stands for. */
Error *bind_whole_row_is_null(Scope *scope, const Syntax *syntax, const Syntax *star,
                              const Expr **result);

/* session_value.c */
bool is_session_value(const Syntax *call);
SyntaxBinder bind_session_value;

/* Makes a call that names a sequence by a literal refer to it by id. Leaves any other alone. */
Error *bind_sequence_name(Binder *binder, const Syntax *syntax, const Expr **call);

/* setting_call.c */
bool is_setting_call(const Syntax *syntax);
Error *bind_setting_call(Scope *scope, const Syntax *syntax, TermList arguments,
                         const Expr **result);

/* comparison.c */
SyntaxBinder bind_is_distinct, bind_between, bind_in_list, bind_nullif;

/* The first term among the others, once those have all been made a `type`. */
Error *make_in(const Binder *binder, const Syntax *syntax, TermList terms, TypeId type,
               const Expr **result);

/* Coerces both terms to types that EXPR_COMPARE accepts. `position` is the operator's. */
Error *make_comparable(const Binder *binder, Comparison comparison, Position position, Term *left,
                       Term *right);
Error *make_comparison(const Binder *binder, Comparison comparison, Position position, Term left,
                       Term right, const Expr **result);

/* subquery.c */
SyntaxBinder bind_subquery;

/* One column of a subquery's only row. Gives no result if `*width` leaves no such column. */
Error *bind_subquery_column(Scope *scope, const Syntax *syntax, size_t column, size_t *width,
                            const Expr **result);
