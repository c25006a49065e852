/*
 * Whether anything can see the order in which a node returns its rows.  It is taken to be seen
 * unless a node above is known to hide it, and no node in between could raise an error or stop.
 */
#ifndef SPECJIT_OWNED_ORDER_H
#define SPECJIT_OWNED_ORDER_H

#include "ir_templates/server/executor.h"

/* A node, and those above it as far as the top of its plan or subplan. */
typedef struct Lineage
{
	PlanState *node;
	const struct Lineage *parent;
} Lineage;

/*
 * For a node that groups its input by those columns, and returns one row for each group, or
 * copies of one.  With no columns, nothing is known to tell its rows apart.
 */
extern bool order_is_seen(const Lineage *lineage, const AttrNumber *keys, int nkeys);

/* Does the node, which reads from a Sort, give the same whatever the order of that Sort's ties? */
extern bool ignores_ties(const PlanState *node);

/* For a Sort or an Incremental Sort.  False if no rows can tie, or their order makes no difference.
 */
extern bool ties_are_seen(const Lineage *lineage);

/* Could a Limit tell the node how many rows are wanted? */
extern bool may_be_bounded(const Lineage *lineage);

#endif
