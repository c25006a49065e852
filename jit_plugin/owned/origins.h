/* Following a parameter back to the column of a table that its values are read from. */
#ifndef SPECJIT_ORIGINS_H
#define SPECJIT_ORIGINS_H

#include "ir_templates/frame.h"

typedef struct Origin
{
	ScanState *scan; /* NULL if there is none */
	AttrNumber column;
} Origin;

/* "setters" are the nested loops above the value's node, and the nodes whose subplan it is in. */
extern Origin find_origin(const Expr *value, const List *setters);

/* Which of the rows that it has in hand the scan last took, and their page; or -1. */
extern int origin_row(const ScanState *scan, PageRows *rows, BlockNumber *block);

#endif
