/*
 * An aggregate whose values go to a store of ours, in place of the server's sort.
 *
 * Its transition and final functions are replaced, so it works with or without a kernel.  Groups
 * that come one at a time use a store in turn.  Where all come at once, their owner begins a batch,
 * and they share one store.  Once that is settled, its groups ignore any further values.
 */
#ifndef SPECJIT_COLLECTOR_H
#define SPECJIT_COLLECTOR_H

#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/array.h"

#include "store.h"

typedef struct Collector
{
	Collecting collecting;
	Contents contents;
	AggState *agg;
	bool in_order;	/* outside a batch, the server drops the repeats of a count */
	bool may_batch; /* the result does not depend on the order of the values */

	/* Of a member that is joined from several. */
	List *fields;  /* the SqlType of each */
	TupleDesc row; /* if they are those of a record */
	StringInfoData joined;

	Store *batch;
	Store **singles;			   /* for each grouping set */
	const AggStatePerGroup *group; /* whose repeats are dropped, unless they come one at a time */
	MemoryContext scratch;
} Collector;

/* Replaces the functions of that state and of its readers.  The node must have made no state. */
extern void collector_install(Collector *collector, AggStatePerTrans pertrans);

/* For one that only a kernel uses, to drop repeats.  It has a store from the start. */
extern void collector_start_filter(Collector *collector, size_t limit);

/* The state's collector, or NULL. */
extern Collector *collector_of(const AggStatePerTransData *pertrans);

/* Any earlier batch is freed. */
extern void collector_begin_batch(Collector *collector, MemoryContext parent, size_t limit);

/* The fractions of a percentile, in the current memory context.  False if they are not usable. */
extern bool percentile_fractions(const AggStatePerAggData *reader, Fraction **fractions,
								 int *count);

#endif
