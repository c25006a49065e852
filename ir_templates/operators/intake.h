/*
 * Where a kernel gives its rows, as tuples, to a node that the library runs.  A sort that wants
 * only its first rows has a cutoff, which is the leading key of the last that it now holds.
 */
#ifndef SPECJIT_INTAKE_H
#define SPECJIT_INTAKE_H

#include "form.h"
#include "ir_templates/values/words.h"

typedef struct Intake
{
	Formed formed;

	/* Copies the tuple.  If it returns false it has done nothing, and the node must see the row. */
	bool (*add)(struct Intake *intake, MinimalTuple tuple);

	bool has_cutoff;
	bool admits_null;
	uint64 invert; /* all ones if the key descends */
	uint64 cutoff; /* the word of a number, inverted */

	/* For a key that is no number: false if the value comes after the cutoff. */
	bool (*admits)(struct Intake *intake, Datum value);
} Intake;

#endif
