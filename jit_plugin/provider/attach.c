#include "attach.h"

#include "nodes/nodeFuncs.h"

#include "jit_plugin/drivers/aggregate.h"
#include "jit_plugin/sites/btree.h"
#include "jit_plugin/owned/distinct.h"
#include "jit_plugin/drivers/join.h"
#include "jit_plugin/sites/prefetch.h"
#include "jit_plugin/sites/sort.h"
#include "jit_plugin/sites/expression.h"
#include "jit_plugin/owned/presort.h"
#include "jit_plugin/drivers/scan.h"
#include "ir_templates/runtime/accumulators.h"

typedef struct Walk
{
	Execution *execution;
	Bitmapset *seen; /* a subplan can be reached from several places */
} Walk;

/* False for a node that has been visited. */
static bool
first_visit(Walk *walk, const PlanState *node)
{
	if (walk->execution->estate->es_subplanstates == NIL)
		return true;
	if (bms_is_member(node->plan->plan_node_id, walk->seen))
		return false;
	walk->seen = bms_add_member(walk->seen, node->plan->plan_node_id);
	return true;
}

/* The scans that feed an aggregate, directly or through its Append, are hooked along with it. */
static bool
attach_fused_scans(Execution *execution, Fusion *fusion)
{
	const AppendState *append = (AppendState *) fusion->append;
	bool attached = false;

	if (append == NULL)
		return scan_attach(execution, outerPlanState(fusion->agg), fusion);
	for (int i = 0; i < append->as_nplans; i++)
		attached |= scan_attach(execution, append->appendplans[i], fusion);
	return attached;
}

/* Of the ways to take an aggregate's rows before they reach it, the first that applies. */
static void
attach_aggregate(Execution *execution, PlanState *node)
{
	Fusion *fusion = fusion_begin(node);

	if (settings.enable_numeric)
		accumulators_install((AggState *) node);
	distinct_attach((AggState *) node);
	if (fusion != NULL && attach_fused_scans(execution, fusion))
		return;
	if (!presort_attach(execution, node))
		aggregate_attach(execution, node);
}

static bool
attach_node(PlanState *node, Walk *walk)
{
	Execution *execution = walk->execution;

	if (!first_visit(walk, node))
		return false;
	btree_attach(execution, node);
	if (!scan_attach(execution, node, NULL))
		expression_attach(execution, node);
	if (IsA(node, AggState))
		attach_aggregate(execution, node);
	if (IsA(node, HashJoinState))
	{
		join_attach(execution, node);
		scan_attach_under_join(execution, node);
	}
	sort_attach(execution, node);
	prefetch_attach(execution, node);
	return planstate_tree_walker(node, attach_node, walk);
}

Execution *
attach(QueryDesc *query, bool inspecting)
{
	MemoryContext caller = MemoryContextSwitchTo(query->estate->es_query_cxt);
	Walk walk = {execution_begin(query->estate, inspecting), NULL};

	attach_node(query->planstate, &walk);
	MemoryContextSwitchTo(caller);
	return walk.execution;
}
