/* Kernels that stand in for one ExprState, a row at a time. */
#ifndef SPECJIT_EXPRESSION_H
#define SPECJIT_EXPRESSION_H

#include "site.h"

/* Hooks the expressions that are in known fields of the node.  Returns an Agg's transition site. */
extern Site *expression_attach(Execution *execution, PlanState *node);

/* Hooks the transitions that a hashed aggregate builds when it spills.  False for anything else. */
extern bool expression_attach_late(ExprState *state);

#endif
