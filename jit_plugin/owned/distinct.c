/*
 * The server frees a DISTINCT aggregate's sort as soon as the group is finished, but keeps the last
 * group's states until the query ends.  Sets must go as the sort does, or a plan would hold those
 * of all its aggregates at once.  The node's HAVING is evaluated at just that time, even if absent.
 */
#include "distinct.h"

#include "ir_templates/runtime/sets.h"
#include "jit_plugin/sites/node.h"

typedef struct GroupEnd
{
	QualHook having;
	const AggState *agg;
} GroupEnd;

static Datum
end_group(ExprState *stand_in, ExprContext *econtext, bool *isnull)
{
	const GroupEnd *self = stand_in->evalfunc_private;

	sets_release(self->agg);
	return qual_run_original(&self->having, econtext, isnull);
}

bool
has_distinct_aggregate(const AggState *agg)
{
	for (int i = 0; i < agg->numtrans; i++)
	{
		if (agg->pertrans[i].numDistinctCols > 0)
			return true;
	}
	return false;
}

void
distinct_attach(AggState *agg)
{
	GroupEnd *self;

	if (!has_distinct_aggregate(agg))
		return;
	if (settings.enable_distinct)
		sets_install(agg);
	/* Whatever the setting is now, it may be on when the transitions are lowered. */
	self = palloc0(sizeof(GroupEnd));
	self->agg = agg;
	qual_hook(&self->having, &agg->ss.ps.qual, end_group, self);
}
