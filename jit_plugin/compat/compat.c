#include "compat.h"

#include "access/nbtree.h"
#include "executor/execExpr.h"
#include "utils/lsyscache.h"
#include "utils/pg_locale.h"

#if PG_VERSION_NUM < 170000
#include "utils/resowner_private.h"
#endif

Datum
compat_adopt_state(AggState *agg, AggStatePerTrans pertrans, Datum value, bool isnull,
				   AggStatePerGroup group)
{
#if PG_VERSION_NUM >= 160000
	return ExecAggCopyTransValue(agg, pertrans, value, isnull, group->transValue,
								 group->transValueIsNull);
#else
	return ExecAggTransReparent(agg, pertrans, value, isnull, group->transValue,
								group->transValueIsNull);
#endif
}

bool
compat_is_repeat(AggState *agg, AggStatePerTrans pertrans)
{
#if PG_VERSION_NUM >= 160000
	return !ExecEvalPreOrderedDistinctSingle(agg, pertrans);
#else
	return false;
#endif
}

void
compat_remember_jit_context(JitContext *context)
{
#if PG_VERSION_NUM < 170000
	static ResourceOwner owner;

	if (owner == NULL)
		owner = ResourceOwnerCreate(NULL, "specjit");
	ResourceOwnerEnlargeJIT(owner);
	ResourceOwnerRememberJIT(owner, PointerGetDatum(context));
	context->resowner = owner;
#endif
}

void
compat_forget_jit_context(JitContext *context)
{
#if PG_VERSION_NUM < 170000
	ResourceOwnerForgetJIT(context->resowner, PointerGetDatum(context));
#endif
}

Oid
ordering_comparator(Oid ordering)
{
	Oid family;
	Oid type;
#if PG_VERSION_NUM >= 180000
	CompareType direction;
#else
	int16 direction;
#endif

	if (!get_ordering_op_properties(ordering, &family, &type, &direction))
		return InvalidOid;
	return get_opfamily_proc(family, type, type, BTORDER_PROC);
}

bool
collation_orders_bytes(Oid collation)
{
#if PG_VERSION_NUM >= 180000
	return pg_newlocale_from_collation(collation)->collate_is_c;
#else
	return lc_collate_is_c(collation);
#endif
}

/*
 * This is the library's only look inside ExprEvalStep.  The steps' size and their "func" member are
 * the same in every minor release.
 */
FunctionCallInfo
compat_step_fcinfo(ExprState *state, int step, bool *tracked)
{
	switch (ExecEvalStepOp(state, &state->steps[step]))
	{
		case EEOP_FUNCEXPR:
		case EEOP_FUNCEXPR_STRICT:
#if PG_VERSION_NUM >= 180000
		case EEOP_FUNCEXPR_STRICT_1:
		case EEOP_FUNCEXPR_STRICT_2:
#endif
			*tracked = false;
			return state->steps[step].d.func.fcinfo_data;
		case EEOP_FUNCEXPR_FUSAGE:
		case EEOP_FUNCEXPR_STRICT_FUSAGE:
			*tracked = true;
			return state->steps[step].d.func.fcinfo_data;
		default:
			return NULL;
	}
}
