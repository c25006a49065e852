/* Filling the table that ir_templates/operators/groups.h describes. */
#ifndef SPECJIT_GROUP_TABLE_H
#define SPECJIT_GROUP_TABLE_H

#include "ir_templates/operators/groups.h"

/* The table is freed with the memory context.  Up to "spare_bytes", it grows sooner than it must.
 */
extern GroupTable *group_table_create(MemoryContext memory, int nkeys, size_t spare_bytes);

/* Adds the keys of the kernel's last miss, whose row must still be in memory. */
extern void group_table_add_missed(GroupTable *groups, AggStatePerGroup states);

/* The bytes that it would allocate to grow, or 0 if it has no need to. */
extern size_t group_table_growth(const GroupTable *groups);

/* Grows it if need be.  False if it is full, or its memory context holds more than is allowed. */
extern bool group_table_make_room(GroupTable *groups, size_t allowed);

/* Would the table fail to pay, after this many misses and hits, with this much memory? */
extern bool group_table_is_hopeless(const GroupTable *groups, int64 misses, int64 hits,
									size_t allowed);

#endif
