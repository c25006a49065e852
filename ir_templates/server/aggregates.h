/* The states of the server's aggregates, and writes to an Agg node for which it has no function. */
#ifndef SPECJIT_SERVER_AGGREGATES_H
#define SPECJIT_SERVER_AGGREGATES_H

#include "executor.h"

#include "utils/fmgroids.h"

/* From 19, sums of integers are serialized as 128 bits, and no longer as a numeric's digits. */
#define INTEGER_SUMS_ARE_SENT_WHOLE (PG_VERSION_NUM >= 190000)

/*
 * From 19, a regression's state ends with the value that each input has had in every row, or NaN.
 * No deviations are summed for an input until it has had two values.
 */
#define REGRESSION_NOTES_CONSTANTS (PG_VERSION_NUM >= 190000)

/*
 * Gives a final function to an aggregate that has none, and whose state and result are both int8.
 * The function finds "extra" in its fn_extra.
 *
 * The server has no hook between a state and its result, other than a final function.  It calls one
 * only if finalfn_oid is valid, but then goes by the FmgrInfo alone.  A function of ours has no
 * OID, so it borrows that of int8's unary plus: built in, strict, and from int8 to int8, which is
 * just what the aggregate did without one.
 */
static inline void
aggregate_add_int8_final(AggStatePerAgg aggregate, PGFunction function, void *extra)
{
	Assert(!OidIsValid(aggregate->finalfn_oid) && aggregate->numFinalArgs == 1);
	aggregate->finalfn_oid = F_INT8UP;
	fmgr_info(F_INT8UP, &aggregate->finalfn);
	aggregate->finalfn.fn_addr = function;
	aggregate->finalfn.fn_extra = extra;
}

#endif
