/*
 * The functions of executor.h that only the library needs.  Each hides a difference between
 * versions, or a look inside one of the server's structs, so that no other file has to.
 */
#include "executor.h"

#include "executor/execExpr.h"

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
	return pertrans->numDistinctCols == 1 ? !ExecEvalPreOrderedDistinctSingle(agg, pertrans)
										  : !ExecEvalPreOrderedDistinctMulti(agg, pertrans);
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

const char *
step_constraint_name(ExprState *state, int step, Oid domain)
{
	ExprEvalStep *check = &state->steps[step];
	ExprEvalOp op = ExecEvalStepOp(state, check);

	if ((op != EEOP_DOMAIN_CHECK && op != EEOP_DOMAIN_NOTNULL) ||
		check->d.domaincheck.resulttype != domain)
		return NULL;
	return check->d.domaincheck.constraintname;
}
