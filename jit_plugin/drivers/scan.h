/*
 * Sequential scans that run a kernel over a page of tuples at a time.  The server still reads each
 * page and decides what is visible, and the position stays in its scan descriptor, so its own code
 * can take over between any two rows.
 */
#ifndef SPECJIT_SCAN_H
#define SPECJIT_SCAN_H

#include "groups.h"

/*
 * True if the node is, now or already, a page-at-a-time scan, whose expressions are then this
 * driver's to hook. "fusion" is that of the Agg directly above it, or above its Append, or NULL.
 */
extern bool scan_attach(Execution *execution, PlanState *node, Fusion *fusion);

/* If the node is a hash join over a scan, hooks that scan so that it drops rows with no match. */
extern void scan_attach_under_join(Execution *execution, PlanState *node);

#endif
