/* Several aggregates can share one transition state. */
#ifndef SPECJIT_READERS_H
#define SPECJIT_READERS_H

#include "ir_templates/server/executor.h"

/* Is every aggregate that reads the state one of these two? */
static inline bool
state_is_read_only_by(const AggState *agg, int transno, Oid one, Oid other)
{
	for (int i = 0; i < agg->numaggs; i++)
	{
		const Aggref *aggref = agg->peragg[i].aggref;

		if (aggref != NULL && agg->peragg[i].transno == transno && aggref->aggfnoid != one &&
			aggref->aggfnoid != other)
			return false;
	}
	return true;
}

#endif
