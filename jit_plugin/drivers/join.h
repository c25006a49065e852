/*
 * A hash join's probes, while its outer rows come from its child.  The position stays in the node's
 * own fields, so the server's code can take over between any two rows.  The server builds the
 * table, joins later batches, and returns unmatched inner rows.
 */
#ifndef SPECJIT_DRIVERS_JOIN_H
#define SPECJIT_DRIVERS_JOIN_H

#include "jit_plugin/sites/execution.h"

/* Does nothing unless the node is a hash join.  Call after hooking its expressions. */
extern void join_attach(Execution *execution, PlanState *node);

#endif
