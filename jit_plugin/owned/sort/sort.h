/* The nodes that sort or merge: taking them over, and what a pipeline needs to feed one. */
#ifndef SPECJIT_SORT_SORT_H
#define SPECJIT_SORT_SORT_H

#include "jit_plugin/owned/order.h"
#include "jit_plugin/sites/node.h"
#include "sorter.h"

/* The start of the state of a node that takes tuples.  It is the owner of the node's RANK_OWN. */
typedef struct Taker
{
	NodeHook hook;
	TupleLayout layout;
	Intake *intake;		   /* NULL if a pipeline must not feed it */
	const SortKey *leader; /* the key of its cutoff, if it may ever have one */
	Site *site;			   /* only for specjit.explain() */
} Taker;

/* Does nothing for other nodes. */
extern void sort_attach(Execution *execution, const Lineage *lineage);

/* For sort_attach. */
extern void incremental_attach(Execution *execution, const Lineage *lineage);
extern void merge_attach(Execution *execution, PlanState *node);
extern const SiteType compare_site;

/* NULL if any is not known.  They must be prepared before they are used. */
extern SortKey *describe_keys(const Sort *plan);
extern void prepare_keys(SortKey *keys, const Sort *plan);

/* If it spills, must that be in the server's sort? */
extern bool needs_servers_runs(const Lineage *lineage);

#define UNKNOWN_KEY "a sort key is of a type or collation that is not compiled"

#endif
