/* Giving an Agg node's DISTINCT aggregates their sets, for as long as each group lasts. */
#ifndef SPECJIT_OWNED_DISTINCT_H
#define SPECJIT_OWNED_DISTINCT_H

#include "jit_plugin/sites/execution.h"

extern bool has_distinct_aggregate(const AggState *agg);

/* Call after hooking the node's expressions. */
extern void distinct_attach(AggState *agg);

#endif
