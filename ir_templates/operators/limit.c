/*
 * The position of a Limit node.  "rows" counts those that have reached it in this run of the
 * kernel, which its position does not include until the kernel returns.
 */
#include "ir_templates/frame.h"

bool
quota_skips(Datum binding, int64 rows)
{
	const LimitState *limit = (const LimitState *) DatumGetPointer(binding);

	return limit->position + rows <= limit->offset;
}

bool
quota_allows(Datum binding, int64 rows)
{
	const LimitState *limit = (const LimitState *) DatumGetPointer(binding);

	return limit->lstate == LIMIT_INWINDOW &&
		   (limit->noCount || limit->position + rows - limit->offset < limit->count);
}

void
quota_spend(Datum binding, int64 rows)
{
	((LimitState *) DatumGetPointer(binding))->position += rows;
}
