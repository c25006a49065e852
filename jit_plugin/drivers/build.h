/*
 * Filling a hash join's table.  A kernel hashes each inner row and forms its tuple.  The server
 * inserts it a few rows later, when its bucket has been prefetched, and in the same order.
 */
#ifndef SPECJIT_BUILD_H
#define SPECJIT_BUILD_H

#include "jit_plugin/sites/node.h"

/* Returns the feed that the join's Hash node is to read from, or NULL. */
extern Feed *build_attach(Execution *execution, HashJoinState *join);

#endif
