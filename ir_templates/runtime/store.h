/*
 * The values that an aggregate has collected, for one group or for many.  Each group is an "owner",
 * numbered from 1.  When all have been given their values the store is "settled", and then keeps
 * only what the final function needs.  members.c does that for distinct values, and ranks.c for
 * percentiles.
 */
#ifndef SPECJIT_STORE_H
#define SPECJIT_STORE_H

#include "postgres.h"

#include "utils/sortsupport.h"
#include "utils/tuplesort.h"

#include "ir_templates/operators/collect.h"
#include "ir_templates/types.h"
#include "spill.h"

/* What the number in a state is.  A state of 0 has had no value. */
#define OWNER_IN_BATCH 1
#define VALUES_COUNTED 2
#define SET_FROM_ONE 3 /* whose store has this group alone, as owner 1 */

/* Bytes that are equal exactly when the numerics are, in the current memory context. */
extern Bytes numeric_identity(Datum value);

typedef enum Purpose
{
	TO_COUNT,		 /* the distinct values */
	TO_DROP_REPEATS, /* on the way to the sort of any other DISTINCT aggregate */
	TO_FIND_MODE,
	TO_RANK
} Purpose;

typedef struct Fraction
{
	double value;
	bool isnull;
	bool continuous;
} Fraction;

/* What all of an aggregate's stores are for. */
typedef struct Contents
{
	Purpose purpose;
	const SqlType *type; /* of the values, unless they are joined from several fields */
	size_t entry_size;	 /* 0 if it varies */
	EState *estate;

	/* How the server would have sorted them, for an ordered-set aggregate. */
	Oid sorted_type;
	Oid sort_operator;
	int sort_options;
	SortSupportData order;
	bool descending;
	int scale; /* of numerics */
	Fraction *fractions;
	int nfractions;
} Contents;

typedef struct Store
{
	Inbox inbox;
	Contents *contents;
	size_t limit;
	bool settled;

	/* For each owner, how many values count; and its mode, or two keys for each fraction. */
	uint32 nowners;
	int64 *counts;
	Datum *answers;
	size_t longest; /* of the values that could be a mode */

	/* Private. */
	MemoryContext memory;
	MemoryContext work; /* is emptied when the store is settled */
	MemoryContext kept; /* for what the answers point to */
	uint32 room;		/* for owners */
	char *buffer;
	Spill spill;

	/* For members. */
	HashTable table;
	uint32 members;
	char *records;
	size_t records_used;
	size_t records_size;
	const Partition *partition; /* that is being settled */

	/* For ranks. */
	int64 least;
	int64 greatest;
	bool has_zero[2]; /* by its sign */
	Tuplesortstate *odd;
	TupleTableSlot *odd_slot;
	ExprContext *odd_closer;
	Datum *odd_answers; /* beside the others, for those that have no key */
} Store;

/* It stands in for a sort of lone values, unless the caller changes what its spill charges. */
extern Store *store_create(Contents *contents, MemoryContext parent, size_t limit, Datum kind);
extern void store_destroy(Store *store);

/* Back to no owners, at little cost if it has held little. */
extern void store_reset(Store *store);

extern uint32 store_add_owner(Store *store);

/* Empties the inbox unless it has so much room.  False if it never will. */
extern bool store_make_room(Store *store, size_t size);

extern void store_settle(Store *store);
extern size_t store_bytes(const Store *store);

static inline int
answers_per_owner(const Contents *contents)
{
	return contents->purpose == TO_RANK ? 2 * contents->nfractions
										: contents->purpose == TO_FIND_MODE;
}

/* What it will keep for each owner. */
static inline size_t
store_owner_bytes(const Store *store)
{
	return (1 + answers_per_owner(store->contents)) * sizeof(Datum) + store->longest;
}

/* members.c.  The first gives bytes that are equal exactly when the values, not by value, are. */
extern Bytes member_identity(const SqlType *type, Datum value, bool is_for_mode);
extern void members_take(Store *store, Bytes entries);
extern void members_settle(Store *store);
extern size_t member_size(const Contents *contents, size_t length);

/* Adds it if there is room.  True if it was there. */
extern bool members_see(Store *store, const BytesEntry *entry);

/* ranks.c */
extern void ranks_take(Store *store, Bytes entries);
extern void ranks_settle(Store *store, Bytes last_entries);

/* Of a settled store: the lower (0) or the upper (1) value around a fraction's place. */
extern Datum ranks_answer(const Store *store, uint32 owner, int fraction, int side);

/* Keeps a numeric that has no key.  Returns the one that stands for it. */
extern int64 ranks_keep_odd(Store *store, uint32 owner, Datum value);

#endif
