/* Aggregates whose states are strings or arrays of the server's, and grow or are replaced. */
#ifndef SPECJIT_GROWING_H
#define SPECJIT_GROWING_H

#include "ir_templates/frame.h"

/* What such a transition is bound to. */
typedef struct Growing
{
	AggState *agg;
	AggStatePerTrans pertrans;
	ExprContext *memory; /* of the states */
	MemoryContext scratch;
} Growing;

/* Has the server's function take the row, for a state that must be made or given more room. */
RUNTIME void specjit_grow(const Growing *use, AggStatePerGroup group, Datum first, bool isnull,
						  Datum second);

/* Makes a copy of the string the state, in place of another. */
RUNTIME void specjit_replace_string(const Growing *use, AggStatePerGroup group, Datum value);

/* Under the aggregate's collation. */
RUNTIME int specjit_collate(const Growing *use, const char *a, size_t a_length, const char *b,
							size_t b_length);

#endif
