/* What the numeric transitions need from the library. */
#ifndef SPECJIT_NUMERIC_AGGREGATE_H
#define SPECJIT_NUMERIC_AGGREGATE_H

#include "accumulator.h"
#include "ir_templates/frame.h"

/* Makes a copy of a numeric the state of a min or max, reusing the old state's memory if it can. */
RUNTIME void specjit_store_extreme(Frame *frame, AggStatePerGroup group, const Fixed *value,
								   bool detoast);

/* Gives a group an empty accumulator. */
RUNTIME void specjit_new_accumulator(Frame *frame, AggStatePerGroup group, bool squares);

#endif
