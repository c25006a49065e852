/*
 * The walk over a plan that is about to run, which hooks each place where a kernel could.  Parents
 * come before their children, so a node knows what will take its rows.  Nothing is compiled here.
 */
#include "attach.h"

#include "nodes/nodeFuncs.h"

#include "copy_run.h"
#include "jit_plugin/base/settings.h"
#include "jit_plugin/owned/grouping.h"
#include "jit_plugin/owned/index_scan.h"
#include "jit_plugin/owned/sort/sort.h"
#include "jit_plugin/owned/window/window.h"
#include "jit_plugin/pipeline/cut.h"
#include "jit_plugin/sites/json.h"
#include "jit_plugin/sites/prefetch.h"

/* What a node's children need to know of the plan above them. */
typedef struct Walk
{
	Execution *execution;
	Bitmapset **seen; /* a subplan can be reached from several places */
	const PlanState *parent;
	struct Part *part; /* the parent's */
	bool may_be_rescanned;
	List *setters;			/* the nodes above that may set parameters for it, the nearest first */
	const Lineage *lineage; /* the parent's */
} Walk;

/* False for a node that has been visited. */
static bool
first_visit(const Walk *walk, const PlanState *node)
{
	if (walk->execution->estate->es_subplanstates == NIL)
		return true;
	if (bms_is_member(node->plan->plan_node_id, *walk->seen))
		return false;
	*walk->seen = bms_add_member(*walk->seen, node->plan->plan_node_id);
	return true;
}

/* A rescan with no new parameters, such as a cursor's, gives each node the same rows again. */
static bool
may_be_rescanned(const Walk *above, const PlanState *node, bool is_subplan)
{
	if (is_subplan)
		return !bms_is_empty(node->plan->extParam);
	return above->may_be_rescanned ||
		   (above->parent != NULL && node == innerPlanState(above->parent) &&
			(IsA(above->parent, NestLoopState) || IsA(above->parent, RecursiveUnionState)));
}

static bool
attach_node(PlanState *node, const Walk *above)
{
	Execution *execution = above->execution;
	bool is_subplan = list_member_ptr(execution->estate->es_subplanstates, node);
	struct Part *consumer = is_subplan ? NULL : cut_consumer(above->part, node);
	const Lineage lineage = {node, is_subplan ? NULL : above->lineage};
	Walk walk = {execution,		 above->seen, node, NULL, may_be_rescanned(above, node, is_subplan),
				 above->setters, &lineage};
	const Grouper *grouper = grouper_fed_by(node);
	bool is_owned;

	if (!first_visit(above, node))
		return false;
	if (above->parent != NULL && !bms_is_empty(node->plan->extParam) &&
		(is_subplan || IsA(above->parent, NestLoopState)))
		walk.setters = lcons((void *) above->parent, list_copy(above->setters));
	index_scan_attach(execution, node, walk.setters);
	is_owned = grouping_take_over(execution, &lineage);
	if (grouper == NULL || grouper->early)
		sort_attach(execution, &lineage);
	window_attach(execution, node);
	json_attach(execution, node);
	walk.part = cut_part(execution, node, consumer, walk.may_be_rescanned);
	cut_hook(execution, node, walk.part, consumer);
	if (!is_owned)
		presort_attach(execution, node);
	prefetch_attach(execution, node);
	return planstate_tree_walker(node, attach_node, &walk);
}

Execution *
attach(QueryDesc *query, Intent intent)
{
	MemoryContext caller = MemoryContextSwitchTo(query->estate->es_query_cxt);
	Bitmapset *seen = NULL;
	Walk walk = {.execution = execution_begin(query->estate, intent), .seen = &seen};

	walk.part = copy_sink(walk.execution, query);
	attach_node(query->planstate, &walk);
	MemoryContextSwitchTo(caller);
	return walk.execution;
}
