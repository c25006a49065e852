/*
 * The table of groups behind hashed aggregates, grouping sets, set operations, DISTINCT, and
 * aggregating before a sort.  It is in the library, so it works before a kernel has arrived.
 *
 * Groups lie one after another in chunks, each with its states, and with what the commonest states
 * point to: sums of numerics, and the arrays of avg and corr.  So most groups take no allocation.
 *
 * When there is no room for more, the rows of any others are spilled, as the server's are, and each
 * partition is then a batch of its own.  So a group sees its rows in their order, and no two states
 * are ever merged.
 */
#ifndef SPECJIT_GROUP_TABLE_H
#define SPECJIT_GROUP_TABLE_H

#include "group_order.h"
#include "group_rows.h"
#include "spill.h"

/* One of a new group's states, whose value is not in the prototype alone. */
typedef struct StateStart
{
	int number;
	int offset; /* in the prototype, of what it points to; or -1 for a copy of "value" */
	Datum value;
	int16 length;
} StateStart;

typedef struct GroupSet
{
	List *keys;		   /* their numbers, in the order that the server hashes them */
	GroupOrder *order; /* NULL if that cannot be seen, or the set has only one group */
} GroupSet;

typedef struct GroupChunk GroupChunk;

typedef struct GroupTable
{
	Groups groups;
	GroupLayout layout;
	int nsets;
	GroupSet *sets;
	uint32 servers_seed;

	/* What lies in front of a new group's tuple. */
	char *prototype;
	size_t prototype_size;
	StateStart *starts;
	int nstarts;

	/* The table and its states share this memory.  Whoever resets it then calls "begin". */
	ExprContext *memory;
	size_t limit;
	bool (*may_exceed)(struct GroupTable *table, size_t bytes); /* or NULL */
	bool states_allocate; /* so the memory is measured for each new group */
	int64 most_groups;	  /* since their states may grow */
	double expected_groups;
	List *stores; /* of its groups' values, whose answers count too */

	bool admits;		  /* new groups */
	bool spills;		  /* the rows of those that it has no room for */
	bool ignores_repeats; /* a group comes out the same, however many rows it has with one mark */
	bool full;
	uint16 mark; /* for a spilled row of a table that has no sets */
	Spill spill;
	Partition *batch; /* that is being read; NULL for the first */

	int64 count;
	size_t tuple_bytes;
	size_t own_bytes; /* of its chunks and slots */
	bool ordered;

	/* Private. */
	int64 grow_at;
	MinimalTuple last_spilled;
	size_t tuple_reach; /* about how far into a tuple its keys go */
	GroupChunk *first_chunk;
	GroupChunk *last_chunk;
	char *cursor;
	char *end;
} GroupTable;

/* A place among a table's groups. */
typedef struct GroupScan
{
	GroupChunk *chunk;
	char *next;
	int set; /* whose order is being followed; -1 before the first */
} GroupScan;

/* Starts an empty batch, in memory that has just been reset. */
extern void group_table_begin(GroupTable *table);

/* Call after the last row that may make a group. */
extern void group_table_close(GroupTable *table);

/* After so many rows that made groups or found no room, and so many others: could all fit? */
extern bool group_table_is_hopeless(const GroupTable *table, int64 misses, int64 hits);

extern size_t group_table_bytes(const GroupTable *table);

/*
 * In the server's order if that was wanted and nothing has spilled.  Otherwise as they were made.
 */
extern GroupScan group_table_scan(GroupTable *table);
extern MinimalTuple group_table_next(GroupTable *table, GroupScan *scan);

#endif
