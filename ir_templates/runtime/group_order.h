/*
 * The order in which the server would return a hashed node's groups, for when something can see it.
 *
 * That is their order in its hash table, so each new group is also put in a table that has the
 * server's algorithm, hash and size.  A row whose group exists changes that table only by making it
 * grow, which happens in two ways.  If it was due to grow, then so it does at the next new group,
 * or at the end.  If the group lies far from its hash's own entry, then it has been hidden from
 * kernels, and so its next row is heard of.
 *
 * The order is dropped once the server would have spilled, since its own would then depend on its
 * memory.  jit_plugin/owned/order.h decides whether it is wanted at all.  If not, groups are
 * returned as they were made.
 */
#ifndef SPECJIT_GROUP_ORDER_H
#define SPECJIT_GROUP_ORDER_H

#include "ir_templates/operators/groups.h"

typedef struct GroupOrder GroupOrder;

/* Takes over the memory of the server's empty table, and leaves that a tiny one. */
extern GroupOrder *group_order_create(TupleHashTable servers, Groups *groups);

/* Empties it.  Like the server's, it keeps its size. */
extern void group_order_reset(GroupOrder *order);

/* Frees its entries, until it is next reset. */
extern void group_order_drop(GroupOrder *order);

/* How many entries the server's table would have by now, and what ours take. */
extern uint64 group_order_size(const GroupOrder *order);
extern size_t group_order_bytes(const GroupOrder *order);

/* For a new group, or a row of a hidden one.  "hash" is the server's. */
extern void group_order_note(GroupOrder *order, MinimalTuple group, uint32 hash);

/* Hides its far groups again, after the slots have been made anew. */
extern void group_order_hide(GroupOrder *order);

/* Call once after the last row that could have made a group. */
extern void group_order_finish(GroupOrder *order);

extern void group_order_rewind(GroupOrder *order);

/* NULL after the last. */
extern MinimalTuple group_order_next(GroupOrder *order);

#endif
