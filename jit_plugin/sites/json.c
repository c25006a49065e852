/*
 * Finding the calls that build JSON, among a node's targets and its aggregates.
 * runtime/json_calls.c replaces their functions, which needs no kernel and so is done at once.
 */
#include "json.h"

#include "ir_templates/runtime/json.h"

static const SiteType json_site = {"json", NULL, 1};

/* Calls are counted only for specjit.explain(), and a site that has none to count is taken back. */
void
json_attach(Execution *execution, PlanState *node)
{
	static int64 uncounted;
	Site *site;
	int64 *calls;
	bool any;

	if (!settings.enable_copy)
		return;
	site = execution->inspecting ? site_create(execution, node, &json_site, sizeof(Site)) : NULL;
	calls = site != NULL ? &site->rows : &uncounted;
	any = node->ps_ProjInfo != NULL && json_install(&node->ps_ProjInfo->pi_state, calls);
	if (IsA(node, AggState))
	{
		any |= json_install(((AggState *) node)->phase->evaltrans, calls);
		any |= json_install_aggregates((AggState *) node, calls);
	}
	if (site != NULL && any)
		site_use_library(site);
	else if (site != NULL)
		execution->sites = site->next;
}
