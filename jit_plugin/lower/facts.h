/*
 * What can be proved about a plan's expressions before it runs: whether they can raise an error,
 * whether the order in which rows reach them can make any difference, and whether values that are
 * equal are also identical.  Each expression is one of "node", and its columns are followed down
 * the plan to where they are computed.
 */
#ifndef SPECJIT_FACTS_H
#define SPECJIT_FACTS_H

#include "ir_templates/types.h"

/* What may come of evaluating an expression early, or in another order.  Each includes the last. */
typedef enum Risk
{
	RISK_NONE,
	RISK_ERROR, /* it is built in and immutable, but some values make it raise one */
	RISK_ANY
} Risk;

extern Risk risk_of(const PlanState *node, const void *tree);

/* Of a transition's filter and arguments. */
extern Risk transition_risk(const AggState *agg, int transno);

/* The display scale that all of a numeric's values have, or FIXED_ANY_SCALE. */
extern int numeric_scale_of(const PlanState *node, const Expr *expr);

/* The most digits that its declared type allows, or PG_INT32_MAX. */
extern int numeric_precision_of(const Expr *expr);

/* ORDER BY ... USING can bring in another, of which the facts here say nothing. */
extern bool is_own_equality(const Expr *expr, Oid equality);
extern bool keys_have_own_equality(const PlanState *node);

/* False where values can be equal and yet differ, like 1.0 and 1.00, or that is not known. */
extern bool values_are_identical(const PlanState *node, const Expr *expr);

/* The fields of a record that is always made by ROW, with the same types.  Otherwise NIL. */
extern List *record_fields(const PlanState *node, const Expr *expr);

/* The row of the type that the function is the "=" of.  The unknown one, if it must be called. */
extern const SqlType *type_by_equality(Oid function, Oid collation);

/* Does its state come out the same, whatever the order of its rows, with no sort to see to that? */
extern bool transition_commutes(const AggState *agg, int transno);

/* The same for its result, with or without a sort. */
extern bool transition_ignores_order(const AggState *agg, int transno);

/* Does each row get the same results, and nothing raise an error, whatever the order of peers? */
extern bool window_ignores_ties(const WindowAggState *window);

/* Do an Agg's or a Group's rows come out the same, whichever of a group's rows is first? */
extern bool first_row_is_unseen(const PlanState *node);

/* Could the server prepare it again now, without an error and without starting a subplan anew? */
extern bool may_prepare_again(const void *tree);

/* Everything that its transitions evaluate. */
extern List *aggregate_inputs(const AggState *agg);

/* A Var for that column of the node's outer child. */
extern Expr *outer_column(const PlanState *node, AttrNumber attno);

#endif
