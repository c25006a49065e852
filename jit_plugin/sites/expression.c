/*
 * A site hooks an ExprState by replacing its evalfunc.  That counts rows and calls the interpreter
 * until a kernel arrives, and then calls the kernel.  A row that the kernel hands back goes to the
 * interpreter whole, which is right because nothing that can be noticed has been done to it.
 */
#include "expression.h"

#include "executor/execExpr.h"

typedef struct ExpressionSite
{
	Site site;
	ExprState *state;
	ExprStateEvalFunc interpreter;
	TupleTableSlot *value; /* where the kernel of an argument leaves it */
} ExpressionSite;

static Lowered
lower_qual_site(Site *site)
{
	return lower_qual(site->node, ((ExpressionSite *) site)->state);
}

static Lowered
lower_projection_site(Site *site)
{
	return lower_projection(site->node);
}

static Lowered
lower_transition_site(Site *site)
{
	return lower_transitions((AggState *) site->node, ((ExpressionSite *) site)->state);
}

static Lowered
lower_argument_site(Site *site)
{
	ExpressionSite *self = (ExpressionSite *) site;

	self->value = MakeSingleTupleTableSlot(CreateTemplateTupleDesc(1), &TTSOpsVirtual);
	return lower_value(site->node, self->state, self->value);
}

static const SiteType argument_site = {"argument", lower_argument_site, 1};
static const SiteType qual_site = {"qual", lower_qual_site, 1};
static const SiteType recheck_site = {"recheck", lower_qual_site, 1};
static const SiteType join_qual_site = {"join qual", lower_qual_site, 1};
static const SiteType hash_clause_site = {"hash clause", lower_qual_site, 1};
static const SiteType projection_site = {"projection", lower_projection_site, 1};
static const SiteType transition_site = {"transition", lower_transition_site, 1};

static void
unhook(ExpressionSite *self)
{
	self->state->evalfunc = self->interpreter;
	self->state->evalfunc_private = (void *) self->interpreter;
}

static pg_noinline Datum
hand_back(ExpressionSite *self, ExprContext *econtext, bool *isnull)
{
	self->site.frame.handed_back++;
	return self->interpreter(self->state, econtext, isnull);
}

/* Only a qual or an argument has a result.  Other callers insist on 0, and may pass no flag. */
static Datum
run_kernel(ExprState *state, ExprContext *econtext, bool *isnull)
{
	ExpressionSite *self = state->evalfunc_private;
	int status;

	if (site_retires(&self->site))
	{
		unhook(self);
		return self->interpreter(state, econtext, isnull);
	}
	self->site.rows++;
	self->site.frame.econtext = econtext;
	status = self->site.function(&self->site.frame);
	if (isnull != NULL)
		*isnull = false;
	if (unlikely(status == KERNEL_HAND_BACK))
		return hand_back(self, econtext, isnull);
	if (unlikely(self->value != NULL) && isnull != NULL)
	{
		*isnull = self->value->tts_isnull[0];
		return self->value->tts_values[0];
	}
	return BoolGetDatum(status == KERNEL_DONE && (state->flags & EEO_FLAG_IS_QUAL));
}

static Datum
run_after_deforming(ExprState *state, ExprContext *econtext, bool *isnull)
{
	ExpressionSite *self = state->evalfunc_private;

	self->site.rows++;
	self->site.frame.econtext = econtext;
	self->site.function(&self->site.frame);
	return self->interpreter(state, econtext, isnull);
}

static Datum
run_cold(ExprState *state, ExprContext *econtext, bool *isnull)
{
	ExpressionSite *self = state->evalfunc_private;

	if (!site_count_cold(&self->site, 1))
		return self->interpreter(state, econtext, isnull);
	if (self->site.declined)
		unhook(self);
	else
		state->evalfunc = self->site.kernel->kind == KIND_DEFORM ? run_after_deforming : run_kernel;
	return state->evalfunc(state, econtext, isnull);
}

/* The server's own first call makes this check too, but would then overwrite our hook. */
static Datum
run_first(ExprState *state, ExprContext *econtext, bool *isnull)
{
	CheckExprStillValid(state, econtext);
	state->evalfunc = run_cold;
	return run_cold(state, econtext, isnull);
}

/* A ready ExprState keeps its real function in evalfunc_private, and has no other use for that. */
static void
hook(Execution *execution, PlanState *node, ExprState *state, const SiteType *type,
	 Site *const *cover)
{
	ExpressionSite *self;

	if (state == NULL)
		return;
	if (!(state->flags & EEO_FLAG_DIRECT_THREADED) || state->steps_len <= 1)
	{
		site_skip(execution, node, type, IS_TRIVIAL);
		return;
	}
	self = site_create(execution, node, type, sizeof(ExpressionSite));
	self->site.steps = state->steps_len;
	self->site.cover = cover;
	self->site.is_anticipated = cover == NULL && !IsA(node, AggState);
	self->state = state;
	self->interpreter = (ExprStateEvalFunc) state->evalfunc_private;
	state->evalfunc = run_first;
	state->evalfunc_private = self;
}

/*
 * In these nodes, "qual" and "ps_ProjInfo" were made by ExecInitQual and ExecBuildProjectionInfo.
 */
static bool
has_ordinary_expressions(const PlanState *node)
{
	switch (nodeTag(node))
	{
		case T_SeqScanState:
		case T_SampleScanState:
		case T_IndexScanState:
		case T_IndexOnlyScanState:
		case T_BitmapHeapScanState:
		case T_TidScanState:
		case T_TidRangeScanState:
		case T_SubqueryScanState:
		case T_FunctionScanState:
		case T_TableFuncScanState:
		case T_ValuesScanState:
		case T_CteScanState:
		case T_NamedTuplestoreScanState:
		case T_WorkTableScanState:
		case T_ForeignScanState:
		case T_NestLoopState:
		case T_MergeJoinState:
		case T_HashJoinState:
		case T_GroupState:
		case T_AggState:
		case T_WindowAggState:
		case T_ResultState:
		case T_GatherState:
		case T_GatherMergeState:
			return true;
		default:
			return false;
	}
}

void
expression_attach(Execution *execution, PlanState *node, Site *const *cover)
{
	if (!has_ordinary_expressions(node))
		return;
	if (IsA(node, AggState))
	{
		if (((AggState *) node)->numtrans > 0)
			hook(execution, node, ((AggState *) node)->phase->evaltrans, &transition_site, cover);
		/* Its other expressions run for each group, when any pipeline has finished. */
		cover = NULL;
	}
	if (IsA(node, HashJoinState))
		hook(execution, node, ((HashJoinState *) node)->hashclauses, &hash_clause_site, cover);
	if (IsA(node, HashJoinState) || IsA(node, MergeJoinState) || IsA(node, NestLoopState))
		hook(execution, node, ((JoinState *) node)->joinqual, &join_qual_site, cover);
	if (IsA(node, WindowAggState))
		hook(execution, node, ((WindowAggState *) node)->runcondition, &qual_site, cover);
	hook(execution, node, node->qual, &qual_site, cover);
	if (node->ps_ProjInfo != NULL)
		hook(execution, node, &node->ps_ProjInfo->pi_state, &projection_site, cover);
}

void
expression_attach_recheck(Execution *execution, BitmapHeapScanState *node)
{
	hook(execution, &node->ss.ps, node->bitmapqualorig, &recheck_site, NULL);
}

void
expression_attach_argument(Execution *execution, PlanState *node, ExprState *argument)
{
	hook(execution, node, argument, &argument_site, NULL);
}
