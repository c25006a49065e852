/*
 * A table of groups that has taken over a plan node's work, and the library's way of filling it.
 *
 * The owner names the keys and any other columns of its input, and then gives it rows.  A pipeline
 * may take any of those rows first.  Spilled rows, and finished groups, come from two nodes that
 * are in no plan, so that pipelines can start there as they do at any other.
 */
#ifndef SPECJIT_GROUPER_H
#define SPECJIT_GROUPER_H

#include "ir_templates/runtime/group_table.h"
#include "jit_plugin/sites/node.h"

typedef struct Grouper Grouper;

/* Such a node.  It has its owner's plan, and returns minimal tuples as a Materialize does. */
typedef struct InnerNode
{
	MaterialState node;
	Grouper *grouper;

	/* Called once, when it is about to return so many rows.  Or NULL. */
	void (*on_use)(struct InnerNode *inner, double rows);
	void *user;
} InnerNode;

struct Grouper
{
	GroupTable table;
	Execution *execution;
	PlanState *node;
	NodeHook hook;
	TupleDesc input;
	bool early;	  /* groups are made only by the library, and their first rows go on to the node */
	bool of_sort; /* its rows are those that a Sort would have taken */
	bool taking;  /* a kernel may take rows */
	const char *kernel_unwanted;	 /* why none should any more, or NULL */
	void (*start)(Grouper *grouper); /* or NULL; may change "taking" as a kernel asks for rows */
	bool rescanned;					 /* and not run since */
	Site *site;						 /* only for specjit.explain() */

	/* For an aggregate. */
	AggState *agg;
	ExprState *transitions;
	ExprState *checked_transitions; /* for a row that is not in every set's table; made if needed */
	bool arguments_matter;			/* though their row is spilled */
	List *repeat_filters;
	size_t store_limit; /* for each of its collectors */
	Finished finished;

	/* For a set operation, whose states count the rows of each side. */
	bool has_sides;
	AttrNumber flag; /* that tells them apart, or 0 */
	int first_side;	 /* only whose rows make groups; -1 if both do */
	uint32 side;
	bool on_side[2];

	InnerNode spilled;
	InnerNode groups;
	uint32 spilled_hash; /* of the row that the first has just returned */
	int batches;
	size_t peak_bytes;
	size_t disk_bytes;

	/* Private. */
	int column_room;
	AttrNumber last_column;
	TupleTableSlot *wide; /* a spilled row, in the input's shape */
	SpillReader reader;
	Bytes page;
	GroupScan scan;
	bool sort_was_read[2];
};

/* columns.c.  Call these in order.  The result is zeroed memory of that size, with no hook yet. */
extern void *grouper_create(Execution *execution, PlanState *node, TupleDesc input, size_t size);

/*
 * Returns the keys' numbers, or NIL if there are none or any cannot be one.  "hashes" is NULL
 * unless the node has them.
 */
extern List *grouper_add_keys(Grouper *grouper, int count, const AttrNumber *columns,
							  const Oid *equalities, const Oid *collations, FmgrInfo *hashes);

/* The same for the keys of a Sort or of a node that compares as one does. */
extern List *grouper_add_sort_keys(Grouper *grouper, int count, const AttrNumber *columns,
								   const Oid *orderings, const Oid *collations);

/* One that is not a key may be added as often as it is read.  False if it cannot be stored. */
extern bool grouper_add_column(Grouper *grouper, AttrNumber attno, bool is_kept);

/* Each has a list of the numbers of its keys.  "nstates" includes any aggregate's own. */
extern void grouper_finish(Grouper *grouper, const List *sets, int nstates, ExprContext *memory);

/* The same for the keys, sets and states of an Agg node.  False if it cannot be served. */
extern bool grouper_describe_aggregate(Grouper *grouper, AggState *agg, int more_states,
									   ExprContext *memory);

/* grouper.c */
extern void grouper_make_inner_nodes(Grouper *grouper);

/* Readies it, and tells its user if it has so many rows at least. */
extern void inner_node_use(InnerNode *inner, double rows, double least_rows);

/* Takes over the memory of the server's table for a set, and its order if that can be seen. */
extern void grouper_replace_table(Grouper *grouper, int set, TupleHashTable servers,
								  bool order_is_seen);

/* For one that stands in for that Sort. */
extern void grouper_share_work_mem(Grouper *grouper, const SortState *sort);

/* Has its node been rescanned since this was last called?  True at first. */
extern bool grouper_was_rescanned(Grouper *grouper);

/* Empties it, for a new pass over its input. */
extern void grouper_begin(Grouper *grouper);

/* Looks the row up in each set, making groups if the table admits them.  True if each has one. */
extern bool grouper_find(Grouper *grouper, TupleTableSlot *row);

extern void grouper_run_transitions(Grouper *grouper, ExprState *transitions, TupleTableSlot *row);
extern void grouper_set_side(Grouper *grouper, int side);

/*
 * For a Sort whose rows have been absorbed, as counted in their groups' last states.  Call with
 * each row that it returns.  A group's count as returned once its first row has been, and more is
 * asked for.
 */
extern void grouper_count_absorbed(Grouper *grouper, TupleTableSlot *row, int64 *uncounted);

/* Takes all of the node's rows. */
extern void grouper_read(Grouper *grouper, PlanState *child);

/* Call after the last of them, and to return the groups of a lone batch again. */
extern void grouper_end_input(Grouper *grouper);
extern void grouper_rewind(Grouper *grouper);

/* Puts the next group in a slot of the input's shape, and its states in "finished".  Or NULL. */
extern TupleTableSlot *grouper_next(Grouper *grouper, TupleTableSlot *slot);

/*
 * The grouper that takes the rows of the node's children, and the one that makes its own.  Or NULL.
 */
extern Grouper *grouper_fed_by(const PlanState *node);
extern Grouper *grouper_behind(const PlanState *node);

#endif
