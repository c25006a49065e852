/* Kernels that stand in for one ExprState, a row at a time. */
#ifndef SPECJIT_EXPRESSION_H
#define SPECJIT_EXPRESSION_H

#include "site.h"

/* Hooks the expressions that are in known fields of the node.  "cover" is for Site's, or NULL. */
extern void expression_attach(Execution *execution, PlanState *node, Site *const *cover);

extern void expression_attach_recheck(Execution *execution, BitmapHeapScanState *node);

/* One that the library evaluates for that node, and not through the node's projection. */
extern void expression_attach_argument(Execution *execution, PlanState *node, ExprState *argument);

#endif
