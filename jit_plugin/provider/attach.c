#include "attach.h"

#include "nodes/nodeFuncs.h"

#include "jit_plugin/drivers/btree.h"
#include "jit_plugin/drivers/expression.h"
#include "jit_plugin/runtime/accumulators.h"

typedef struct Walk
{
	Execution *execution;
	Bitmapset *seen; /* a subplan can be reached from several places */
} Walk;

static bool
attach_node(PlanState *node, Walk *walk)
{
	if (walk->execution->estate->es_subplanstates != NIL)
	{
		if (bms_is_member(node->plan->plan_node_id, walk->seen))
			return false;
		walk->seen = bms_add_member(walk->seen, node->plan->plan_node_id);
	}
	if (IsA(node, AggState) && settings.enable_numeric)
		accumulators_install((AggState *) node);
	btree_attach(walk->execution, node);
	expression_attach(walk->execution, node);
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
