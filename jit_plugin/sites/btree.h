/*
 * B-tree searches for Index Scan and Index Only Scan.  The kernel finds the first leaf and fills in
 * the scan's position; the server's node then carries on as if it had done that itself.
 */
#ifndef SPECJIT_SITES_BTREE_H
#define SPECJIT_SITES_BTREE_H

#include "execution.h"

/* Does nothing to other nodes. */
extern void btree_attach(Execution *execution, PlanState *node);

#endif
