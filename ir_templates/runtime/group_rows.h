/*
 * The columns of a table's groups, and the library's way with a row's values: hashing, comparing
 * and forming them.  The hash agrees with a kernel's.  Each function takes the row from the arrays
 * of its Groups, and the set from there too.
 */
#ifndef SPECJIT_GROUP_ROWS_H
#define SPECJIT_GROUP_ROWS_H

#include "ir_templates/operators/form.h"
#include "ir_templates/operators/groups.h"
#include "ir_templates/types.h"

typedef struct GroupColumn
{
	AttrNumber attno; /* in the input */
	int16 length;
	int16 align;
	bool byval;
	bool packable;

	/* Of a key. */
	Equality equality;
	Oid collation;
	FmgrInfo *hash; /* the server's */
	FmgrInfo equal; /* its fn_addr is NULL until it is needed */
} GroupColumn;

/* The keys come first, then the other columns that a group keeps, then those that only spill. */
typedef struct GroupLayout
{
	GroupColumn *columns;
	int nkeys;
	int nkept;
	int ncolumns;
	bool has_sets;
	TupleTableSlot *row; /* virtual, with all of them; its arrays are those of the Groups */
	MemoryContext scratch;
	Formed formed;
} GroupLayout;

/* Does the key have a hash of our own?  Otherwise ours is made from the server's. */
static inline bool
key_hashes_bits(const GroupColumn *key)
{
	return key->equality != EQUAL_CALL && key->equality != EQUAL_FLOAT &&
		   key->equality != EQUAL_NUMERIC;
}

extern uint32 row_hash(const GroupLayout *layout, const Groups *groups);

/* As the server's table computes it, from those keys in that order.  Call after the other. */
extern uint32 row_servers_hash(const GroupLayout *layout, const Groups *groups, const List *keys,
							   uint32 seed);

extern bool row_is_in_group(const GroupLayout *layout, const Groups *groups, MinimalTuple group);

/*
 * As a group, or whole.  The tuple is at "place" if there was ample room before "end".  Otherwise
 * it is good until the next of these calls.
 */
extern MinimalTuple row_form(GroupLayout *layout, const Groups *groups, bool whole, char *place,
							 const char *end);

#endif
