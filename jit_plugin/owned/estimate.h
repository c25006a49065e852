/*
 * What the statistics say about a running plan's values.  The planner estimates how many groups a
 * node will make, but not how many values a DISTINCT aggregate will see.
 */
#ifndef SPECJIT_ESTIMATE_H
#define SPECJIT_ESTIMATE_H

#include "postgres.h"

#include "nodes/execnodes.h"

/* Of one of the node's output columns.  All of its rows, unless that is a table's column. */
extern double estimate_distinct_values(const PlanState *node, AttrNumber column);

#endif
