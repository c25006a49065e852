/*
 * The end of a pipeline whose rows go to a sort.  If the sort wants only its first rows, a row
 * whose leading key is worse than all of those is dropped before its tuple is formed.
 */
#include "intake.h"

/* A row that only ties with the cutoff goes on, and the library compares the rest of its keys. */
bool
beats_cutoff(Datum value, Datum binding, KeyOrder order, int length)
{
	Intake *intake = (Intake *) DatumGetPointer(binding);

	if (!intake->has_cutoff)
		return true;
	if (orders_numbers(order))
		return (number_word(value, order, length) ^ intake->invert) <= intake->cutoff;
	return intake->admits(intake, value);
}

bool
intake_add(Datum binding)
{
	Intake *intake = (Intake *) DatumGetPointer(binding);

	return intake->add(intake, intake->formed.tuple);
}
