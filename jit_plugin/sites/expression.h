/* Kernels that stand in for one ExprState, a row at a time. */
#ifndef SPECJIT_EXPRESSION_H
#define SPECJIT_EXPRESSION_H

#include "site.h"

/* Hooks the expressions that are in known fields of the node. */
extern void expression_attach(Execution *execution, PlanState *node);

/* The expression's next row is not to make it any hotter, since another kernel will take such rows.
 */
extern void expression_discount(const ExprState *state);

/* Hooks the transitions that a hashed aggregate builds when it spills.  False for anything else. */
extern bool expression_attach_late(ExprState *state);

#endif
