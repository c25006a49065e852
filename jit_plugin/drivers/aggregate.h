/*
 * An Agg node over anything but the scans that it can be fused with.  A kernel takes the rows whose
 * group it knows, and the node sees the others.
 */
#ifndef SPECJIT_DRIVERS_AGGREGATE_H
#define SPECJIT_DRIVERS_AGGREGATE_H

#include "jit_plugin/sites/execution.h"

/* Does nothing unless the node is a hashed or a sorted Agg.  Call after hooking its expressions. */
extern void aggregate_attach(Execution *execution, PlanState *node);

#endif
