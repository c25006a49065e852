/*
 * The nodes that group rows, and how each is served by a table of ours.
 *
 * A node that hashes is taken over: hash_aggregate.c, set_operation.c and recursive_union.c.
 *
 * One that reads from a Sort is taken over too, if nothing can see the order of its rows.  The Sort
 * then passes its input to the table, and sorts nothing.
 *
 * Any other that reads from a Sort stays the server's, and its rows are aggregated before the Sort:
 * presort.c.  For DISTINCT ON, only each group's best row is sorted: distinct_on.c.
 *
 * lower/facts.h has the proofs that these need.
 *
 * Where rows are kept from a Sort, three things that depend on the server's sort can differ.  One
 * is which error comes first, if two rows of a group would raise different ones.  Another is
 * pg_column_size() of a min, max, mode or percentile, since a sort can shorten a value's header.
 * The last is the groups of strings that differ only after a zero byte, which a locale's sort takes
 * for ties.
 */
#ifndef SPECJIT_GROUPING_H
#define SPECJIT_GROUPING_H

#include "grouper.h"
#include "order.h"

/* Call before the node's expressions are hooked, and then the second afterwards. */
extern bool grouping_take_over(Execution *execution, const Lineage *lineage);
extern void presort_attach(Execution *execution, PlanState *node);

/*
 * Does the node read from a Sort that could be spared some of its rows?  If not, says why, or NULL.
 */
extern bool may_group_before_sort(PlanState *node, const char **reason);

/* Of a Unique over a MergeAppend, the Sorts from whose input repeats may be dropped. */
extern List *sorts_of_union(const PlanState *node);

/*
 * Is it a Unique that keeps one of several different rows, from a Sort that could be spared some?
 */
extern bool is_distinct_on(const PlanState *node);

/* Is it an INTERSECT ALL or an EXCEPT ALL? */
extern bool counts_copies(const PlanState *node);

/* For the files of this family.  Each returns false, having changed nothing, if it cannot. */
extern bool hash_aggregate_attach(Execution *execution, const Lineage *lineage, bool is_sorted);
extern bool set_operation_attach(Execution *execution, const Lineage *lineage, bool is_sorted);
extern bool recursive_union_attach(Execution *execution, PlanState *node);
extern bool distinct_on_attach(Execution *execution, PlanState *node);

/* Has the Sort give all of its input to the grouper whenever it is called, and return nothing. */
extern void sort_bypass(Grouper *grouper, PlanState *sort);

#endif
