/*
 * A Sort node's tuples and comparisons.  The sorting itself stays the server's, and gets the same
 * tuples and the same answers from its comparisons, so ties come out in the same order.
 */
#ifndef SPECJIT_SITES_SORT_H
#define SPECJIT_SITES_SORT_H

#include "execution.h"

/* Does nothing unless the node is a Sort. */
extern void sort_attach(Execution *execution, PlanState *node);

#endif
