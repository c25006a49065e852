/*
 * A short cut to a group.  The server's hash is slow, and its table is so full that the length of a
 * search cannot be predicted.  So a quick hash of the keys leads to the last group that had it.
 * Hints hold only until the table next changes, and one that is lost costs the usual search.
 */
#ifndef SPECJIT_HINTS_H
#define SPECJIT_HINTS_H

#include "ir_templates/template.h"

typedef struct Hint
{
	uint64 word;  /* made from the keys */
	uint64 stamp; /* the table's, plus one unless no other keys make that word */
	AggStatePerGroup states;
	MinimalTuple keys;
} Hint;

typedef struct Hints
{
	Hint *entries; /* NULL while the table is too large for them to pay */
	int shift;	   /* from a quick hash to its entry */
	uint64 stamp;
} Hints;

INLINE void
hints_forget(Hints *hints)
{
	hints->stamp += 2;
}

#endif
