/* Choosing the aggregates whose values go to a store of ours, and not to the server's sort. */
#ifndef SPECJIT_COLLECTORS_H
#define SPECJIT_COLLECTORS_H

#include "ir_templates/runtime/collector.h"

/*
 * Gives a collector to each count(DISTINCT), mode and percentile that can have one.  The node must
 * have made no state, and its transitions must not have been hooked, as they are prepared again.
 * A count whose input comes in order gains only if it is to be given it "out_of_order".
 */
extern void collectors_install(AggState *agg, bool out_of_order);

/* Would it be given one that can be filled in any order? */
extern bool transition_can_batch(AggState *agg, int transno);

/* Can the repeats of any other DISTINCT aggregate be told, and dropped unseen? */
extern bool repeats_can_be_dropped(AggState *agg, int transno);

/* For such an aggregate.  Its fields are the arguments that are not constants. */
extern Collector *repeat_filter_create(AggState *agg, int transno);

#endif
