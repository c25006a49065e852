/*
 * An Append, which passes its children's rows straight up.  Scans beneath it that have the same
 * layout and the same expressions share one pipeline, so it is lowered once, has one copy of its
 * lists and constants, and is as hot as all of them together.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/rel.h"

#include "jit_plugin/pipeline/draft.h"

/* A scan is compared with this many others at most. */
#define REMEMBERED_SCANS 4

typedef struct SharedScan
{
	Source *source;
	Node *expressions;
	Pipeline *pipeline;
} SharedScan;

typedef struct AppendStage
{
	Part part;
	SharedScan scans[REMEMBERED_SCANS];
	int count;
	double table_rows; /* of all its scans; 0 until two have shared */
} AppendStage;

/* An asynchronous child's rows are asked for in another way, and at other times. */
static Part *
match(Execution *execution, PlanState *node, const Part *parent)
{
	if (!IsA(node, AppendState) || ((AppendState *) node)->as_nasyncplans > 0)
		return NULL;
	return part_create(execution, node, &append_stage, sizeof(AppendStage));
}

static void
lower(Draft *draft, Link *link)
{
}

static bool
would_ask(Part *part, const PlanState *child)
{
	const AppendState *append = (const AppendState *) part->node;

	return append->as_begun && !append->as_syncdone && append->as_whichplan >= 0 &&
		   append->appendplans[append->as_whichplan] == child;
}

const PartKind append_stage = {
	.name = "append",
	.role = ROLE_PASS,
	.match = match,
	.lower = lower,
	.would_ask = would_ask,
};

static bool
is_users_function(Oid function, void *context)
{
	return !is_built_in(function);
}

/* A user's function and a subplan may keep state, so each scan must go on using its own. */
static Node *
without_table(Node *node, bool *shareable)
{
	if (node == NULL)
		return NULL;
	*shareable &= !stack_is_too_deep() && !IsA(node, SubPlan) &&
				  !check_functions_in_node(node, is_users_function, NULL);
	if (!*shareable)
		return node;
	node = expression_tree_mutator(node, without_table, shareable);
	if (IsA(node, Var))
		((Var *) node)->varno = 0;
	return node;
}

/* NULL if the scan's pipeline cannot be another's. */
static Node *
shareable_expressions(const ScanState *scan)
{
	const TupleConstr *constraints = RelationGetDescr(scan->ss_currentRelation)->constr;
	bool shareable = constraints == NULL || constraints->missing == NULL;
	Node *expressions = without_table(
		(Node *) list_make2(scan->ps.plan->qual, target_exprs(scan->ps.plan->targetlist)),
		&shareable);

	return shareable ? expressions : NULL;
}

static bool
have_same_layout(const ScanState *a, const ScanState *b)
{
	TupleDesc left = a->ss_ScanTupleSlot->tts_tupleDescriptor;
	TupleDesc right = b->ss_ScanTupleSlot->tts_tupleDescriptor;
	bool same = nodeTag(a) == nodeTag(b) && left->natts == right->natts &&
				(a->ps.ps_ProjInfo == NULL) == (b->ps.ps_ProjInfo == NULL);

	for (int i = 0; same && i < left->natts; i++)
		same = TupleDescAttr(left, i)->attlen == TupleDescAttr(right, i)->attlen &&
			   TupleDescAttr(left, i)->attalign == TupleDescAttr(right, i)->attalign &&
			   TupleDescAttr(left, i)->attbyval == TupleDescAttr(right, i)->attbyval;
	return same;
}

/* A parallel scan is planned as if it had workers of its own, so theirs add up to too much. */
static double
table_rows(AppendStage *self)
{
	const AppendState *append = (const AppendState *) self->part.node;
	double estimated = 0;

	if (self->table_rows > 0)
		return self->table_rows;
	for (int i = 0; i < append->as_nplans; i++)
	{
		const ScanState *scan = (const ScanState *) append->appendplans[i];

		if (IsA(scan, SeqScanState))
			self->table_rows +=
				Max(scan->ss_currentRelation->rd_rel->reltuples, scan->ps.plan->plan_rows);
		else
			estimated += scan->ps.plan->plan_rows;
	}
	self->table_rows += Min(estimated, append->ps.plan->plan_rows);
	return self->table_rows;
}

/* Its expressions are copied only once a second scan has come to be compared with them. */
static bool
can_share(SharedScan *shared, const ScanState *scan, Node *expressions)
{
	const ScanState *other = (const ScanState *) shared->source->hook.node;

	if (!have_same_layout(other, scan))
		return false;
	if (shared->expressions == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(scan->ps.state->es_query_cxt);

		shared->expressions = shareable_expressions(other);
		MemoryContextSwitchTo(caller);
	}
	return equal(shared->expressions, expressions);
}

static Pipeline *
find_pipeline(AppendStage *self, const ScanState *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(lowering_scratch());
	Node *expressions = shareable_expressions(scan);
	Pipeline *found = NULL;

	for (int i = 0; expressions != NULL && i < Min(self->count, REMEMBERED_SCANS); i++)
	{
		if (found == NULL && can_share(&self->scans[i], scan, expressions))
			found = self->scans[i].pipeline;
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(lowering_scratch());
	return found;
}

void
append_start_scan(Part *append, Source *source)
{
	AppendStage *self = (AppendStage *) append;
	Pipeline *pipeline =
		self->count > 0 ? find_pipeline(self, (const ScanState *) source->hook.node) : NULL;

	if (pipeline == NULL)
	{
		source_start(source);
		self->scans[self->count++ % REMEMBERED_SCANS] =
			(SharedScan) {.source = source, .pipeline = source->pipeline};
		return;
	}
	while (pipeline->successor != NULL)
		pipeline = pipeline->successor;
	pipeline->site.expected_rows = table_rows(self);
	source_join(source, pipeline);
}
