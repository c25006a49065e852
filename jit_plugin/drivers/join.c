#include "join.h"

#include "miscadmin.h"

#include "build.h"
#include "jit_plugin/sites/expression.h"
#include "ir_templates/operators/join.h"
#include "jit_plugin/sites/node.h"

typedef struct JoinSite
{
	NodeSite base;
	Feed *inner;		  /* NULL if the server inserts every row */
	Feed outer;			  /* counts the rows that the server probes with */
	bool exhausted;		  /* the feed is to pass on the end of the outer rows */
	sigjmp_buf *way_back; /* out of the server's loop */
	bool projects;
	QualHook rehooking; /* of a parallel join */
} JoinSite;

static Lowered
lower_join_site(Site *site)
{
	return lower_join((HashJoinState *) site->node);
}

static const SiteType join_site = {"join", lower_join_site, 2};

static inline bool
is_probing(const HashJoinState *join)
{
	return (join->hj_JoinState == JOIN_STATE_NEW_OUTER ||
			join->hj_JoinState == JOIN_STATE_SCAN_BUCKET) &&
		   join->hj_FirstOuterTupleSlot == NULL && probes_rows_from_child(join->hj_HashTable);
}

static void
save_for_later_batch(HashJoinState *join)
{
	bool should_free;
	MinimalTuple tuple =
		ExecFetchSlotMinimalTuple(join->js.ps.ps_ExprContext->ecxt_outertuple, &should_free);

	join_save_outer_tuple(join->hj_HashTable, tuple, join->hj_CurHashValue);
	if (should_free)
		heap_free_minimal_tuple(tuple);
}

/* A row with a NULL key matches nothing, but one that is to be returned still has its batch. */
static int
place_null_key(HashJoinState *join)
{
	int batch;

	if (!returns_unmatched_outer(join))
		return KERNEL_REJECTED;
	join->hj_OuterNotEmpty = true;
	if (join->hj_HashTable->nbatch == 1)
		return KERNEL_REJECTED;
	join->hj_CurHashValue = join_outer_hash(join);
	ExecHashGetBucketAndBatch(join->hj_HashTable, join->hj_CurHashValue, &join->hj_CurBucketNo,
							  &batch);
	if (batch == 0 ||
		ExecHashGetSkewBucket(join->hj_HashTable, join->hj_CurHashValue) != INVALID_SKEW_BUCKET_NO)
		return KERNEL_REJECTED;
	return KERNEL_LATER_BATCH;
}

static inline TupleTableSlot *
filter_and_project(HashJoinState *join)
{
	PlanState *node = &join->js.ps;

	if (node->qual == NULL || ExecQual(node->qual, node->ps_ExprContext))
		return ExecProject(node->ps_ProjInfo);
	InstrCountFiltered2(node, 1);
	return NULL;
}

/* The keys are equal.  Returns the joined row, if there is one. */
static inline TupleTableSlot *
take_match(HashJoinState *join, TupleTableSlot *projected)
{
	MinimalTuple inner = HJTUPLE_MINTUPLE(join->hj_CurTuple);
	JoinType type = join->js.jointype;

	join->hj_JoinState = JOIN_STATE_SCAN_BUCKET;
	if (join_is_right_semi(type) && HeapTupleHeaderHasMatch(inner))
		return NULL;
	if (join->js.joinqual != NULL && !ExecQual(join->js.joinqual, join->js.ps.ps_ExprContext))
	{
		InstrCountFiltered1(join, 1);
		return NULL;
	}
	join->hj_MatchedOuter = true;
	if ((join->hj_NullOuterTupleSlot != NULL || join_is_right_semi(type)) &&
		!HeapTupleHeaderHasMatch(inner))
		HeapTupleHeaderSetMatch(inner);
	if (type == JOIN_ANTI || join->js.single_match)
		join->hj_JoinState = JOIN_STATE_NEW_OUTER;
	if (type == JOIN_ANTI || join_is_right_anti(type))
		return NULL;
	return projected != NULL ? mark_projected(projected) : filter_and_project(join);
}

/* The outer row has no more matches in this batch. */
static inline TupleTableSlot *
finish_outer_row(HashJoinState *join, int status)
{
	join->hj_JoinState = JOIN_STATE_NEW_OUTER;
	if (unlikely(status == KERNEL_NULL_KEY))
		status = place_null_key(join);
	if (unlikely(status == KERNEL_LATER_BATCH))
		save_for_later_batch(join);
	if (status == KERNEL_LATER_BATCH || join->hj_MatchedOuter || !returns_unmatched_outer(join))
		return NULL;
	join->js.ps.ps_ExprContext->ecxt_innertuple = join->hj_NullInnerTupleSlot;
	return filter_and_project(join);
}

static TupleTableSlot *
probe(JoinSite *self, HashJoinState *join)
{
	Site *site = &self->base.site;
	ExprContext *econtext = join->js.ps.ps_ExprContext;
	TupleTableSlot *result = NULL;

	while (result == NULL)
	{
		MemoryContext caller;
		int status;

		CHECK_FOR_INTERRUPTS();
		reset_if_used(econtext->ecxt_per_tuple_memory);
		if (join->hj_JoinState == JOIN_STATE_NEW_OUTER)
		{
			TupleTableSlot *outer = ExecProcNode(outerPlanState(join));

			if (TupIsNull(outer))
			{
				self->exhausted = true;
				return feed_run(&self->outer, site->node, &self->base);
			}
			econtext->ecxt_outertuple = outer;
			join->hj_MatchedOuter = false;
			site->rows++;
		}
		caller = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
		status = site->function(&site->frame);
		MemoryContextSwitchTo(caller);
		/* The join has moved on, so there is no way to hand a row back. */
		Assert(!status_hands_back(status));
		result = status == KERNEL_DONE ? take_match(join, site->frame.result)
									   : finish_outer_row(join, status);
	}
	return result;
}

/*
 * The server's loop ends only when it has a row to return, which in a selective join could be
 * never. As it asks for an outer row, its position is all in the node and its frames own nothing,
 * so it can be left by a jump.
 */
static TupleTableSlot *
run_outer_feed(PlanState *feed)
{
	JoinSite *self = node_site(feed);
	const HashJoinState *join = (HashJoinState *) self->base.site.node;

	/* Asking the child again would start it over. */
	if (self->exhausted)
	{
		self->exhausted = false;
		return NULL;
	}
	if (!is_probing(join) || self->base.site.declined)
		return feed_next(feed);
	if (site_is_ready(&self->base.site))
		siglongjmp(*self->way_back, 1);

	/* The rows that our kernel will take must not make the join's expressions compile their own. */
	expression_discount(join->hashclauses);
	if (self->projects)
		expression_discount(&join->js.ps.ps_ProjInfo->pi_state);
	return feed_next(feed);
}

/* Has the server build the table, or probe it, until it returns a row or the kernel can take over.
 */
static pg_noinline TupleTableSlot *
start_by_server(JoinSite *self, HashJoinState *join)
{
	PlanState *hash = innerPlanState(join);
	PlanState *inner = outerPlanState(hash);
	PlanState *outer = outerPlanState(join);
	TupleTableSlot *result;
	sigjmp_buf way_back;

	if (sigsetjmp(way_back, 0) != 0)
	{
		outerPlanState(hash) = inner;
		outerPlanState(join) = outer;
		return join->js.ps.ExecProcNodeReal(&join->js.ps);
	}
	self->way_back = &way_back;
	if (self->inner != NULL && join->hj_JoinState == JOIN_STATE_BUILD)
	{
		/* The server would rescan the Hash as it called it, and take the feed for its child. */
		if (hash->chgParam != NULL)
			ExecReScan(hash);
		feed_insert(self->inner, hash);
	}
	result = feed_run(&self->outer, &join->js.ps, &self->base);
	outerPlanState(hash) = inner;
	return result;
}

static TupleTableSlot *
run_join(PlanState *node)
{
	JoinSite *self = node_site(node);
	HashJoinState *join = (HashJoinState *) node;
	bool probing = is_probing(join);

	if (likely(probing && self->base.site.function != NULL))
		return probe(self, join);
	if (join->hj_JoinState == JOIN_STATE_BUILD || (probing && !self->base.site.declined))
		return start_by_server(self, join);
	return self->base.original(node);
}

/* Starting the workers overwrites the leader's hook, which is put back at its first match. */
static Datum
rehook(ExprState *stand_in, ExprContext *econtext, bool *isnull)
{
	JoinSite *self = stand_in->evalfunc_private;
	PlanState *node = self->base.site.node;

	qual_unhook(&self->rehooking);
	if (node->ExecProcNodeReal != run_join)
	{
		self->base.original = node->ExecProcNodeReal;
		ExecSetExecProcNode(node, run_join);
	}
	return qual_run_original(&self->rehooking, econtext, isnull);
}

void
join_attach(Execution *execution, PlanState *node)
{
	HashJoinState *join = (HashJoinState *) node;
	JoinSite *self;

	if (!IsA(node, HashJoinState))
		return;
	if (!settings.enable_joins || !join_has_column_keys(join))
	{
		site_skip(execution, node, &join_site,
				  settings.enable_joins ? "a key is not a column" : "specjit.enable_joins is off");
		return;
	}
	self = site_create(execution, node, &join_site, sizeof(JoinSite));
	self->inner = build_attach(execution, join);
	feed_init(&self->outer, node, run_outer_feed, self);
	self->projects = join_kernel_projects(join);
	node_hook(&self->base, run_join);
	if (node->plan->parallel_aware)
		qual_hook(&self->rehooking, &join->hashclauses, rehook, self);
}
