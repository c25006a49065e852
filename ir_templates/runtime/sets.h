/* DISTINCT aggregates that can use the sets of ir_templates/operators/distinct.h. */
#ifndef SPECJIT_SETS_H
#define SPECJIT_SETS_H

#include "ir_templates/operators/distinct.h"

/*
 * Replaces the transition and final functions of each count(DISTINCT) whose values can be members.
 * The node must not have made any state yet.
 */
extern void sets_install(AggState *agg);

/* Frees the sets of a group that has been finished. */
extern void sets_release(const AggState *agg);

/* False where values can be equal and yet differ, like 1.0 and 1.00, or that is not known. */
extern bool equal_values_are_identical(const Node *expr);

/*
 * A locale's comparison stops at a zero byte, but equality does not.  The server's sort may then
 * leave equal strings apart, and they count as different.  Such strings are always left to it.
 */
extern bool is_sorted_by_locale(Oid collation);
extern bool has_zero_byte(Datum string);

/* The rules for a state's sets, or NULL if it can have none. */
extern const SetRules *set_rules(AggState *agg, int transno);

/* Is the state that of a count that sets_install has replaced? */
extern bool set_counts(const AggStatePerTransData *pertrans);

/*
 * Makes a count's early set the state of a group that is starting.  One that is full is copied to
 * the current memory context if a kernel could go on filling it there.
 */
extern Datum set_resume(const AggStatePerTransData *pertrans, DistinctSet *early);

#endif
