/*
 * Comparing two tuples of a sort, whose first keys the server has found equal or cannot tell apart.
 */
#ifndef SPECJIT_SORT_H
#define SPECJIT_SORT_H

#include "ir_templates/frame.h"
#include "ir_templates/values/order.h"

#include "utils/sortsupport.h"

typedef struct Comparison
{
	SortSupport keys; /* the sort's own: a bounded sort reverses them as it runs */
	int result;		  /* of the first key that differs */
} Comparison;

#endif
