/* Proving that no two of a node's rows are equal in some columns, from keys and from grouping. */
#ifndef SPECJIT_OWNED_UNIQUENESS_H
#define SPECJIT_OWNED_UNIQUENESS_H

#include "ir_templates/server/executor.h"

/* Under each column's own equality and collation, with NULLs taken to be equal. */
extern bool tell_rows_apart(const PlanState *node, const Bitmapset *columns);

#endif
