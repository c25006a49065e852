/* Putting our accumulator in the place of the server's numeric and 128-bit aggregate states. */
#ifndef SPECJIT_ACCUMULATORS_H
#define SPECJIT_ACCUMULATORS_H

#include "ir_templates/operators/numeric_aggregate.h"

/*
 * Replaces the transition, final and serial functions of each state that we can keep.  The node
 * must not have made any state yet.  The interpreter then uses the new functions, and so can
 * kernels.
 */
extern void accumulators_install(AggState *agg);

/* Is this state one of ours?  If so, says whether it keeps squares. */
extern bool accumulator_is_installed(const AggStatePerTransData *pertrans, bool *squares);

/* Is the aggregate's result the sum in one? */
extern bool accumulator_gives_sum(const AggStatePerAggData *reader);

/* For an accumulator that is kept outside an Agg node.  NULL if those functions have none. */
typedef struct Replacement Replacement;
extern const Replacement *accumulator_recipe(Oid transition, Oid final, bool *squares);

/* In the current memory context, or 0 for NULL.  The caller's context must be an aggregate's. */
extern Datum accumulator_result(const Replacement *recipe, const Accumulator *state,
								FunctionCallInfo caller);

/*
 * The server's state for the same inputs, of which so many have the greatest scale.  It is made in
 * the memory of the caller's aggregate.
 */
extern Datum accumulator_to_servers(const Replacement *recipe, const Accumulator *state,
									int64 at_scale, FunctionCallInfo caller);

#endif
