/*
 * Aggregating before the Sort under a DISTINCT aggregate, so that few rows are left to sort.
 *
 * While the Sort reads its input, a kernel absorbs rows into "early" states, one set of them for
 * each group.  Every group's first row, and any row that cannot be absorbed, is sorted as usual.
 * When the Agg starts a group, its states are set from the early ones, and it goes on with the
 * sorted rows. So the order of groups, rescans and spilling all remain the server's.
 */
#ifndef SPECJIT_PRESORT_H
#define SPECJIT_PRESORT_H

#include "jit_plugin/sites/execution.h"

/* Is the node such an Agg?  Then no pipeline is to take its rows. */
extern bool presort_applies(const PlanState *node);

/* Does nothing unless it is.  Its own expressions must have been hooked already. */
extern void presort_attach(Execution *execution, PlanState *node);

#endif
