#include "site.h"

#include "heat.h"
#include "jit_plugin/base/clock.h"
#include "jit_plugin/base/counters.h"
#include "jit_plugin/cache/dump.h"

void *
site_create(Execution *execution, PlanState *node, const SiteType *type, size_t size)
{
	Site *site = MemoryContextAllocZero(execution->estate->es_query_cxt, size);

	site->type = type;
	site->node = node;
	site->execution = execution;
	site->next = execution->sites;
	execution->sites = site;
	site->runs = 1;
	site->review_at = 1;
	site->steps = list_length(node->plan->targetlist);
	site->interval = site->countdown = heat_interval(site);
	return site;
}

void
site_decline(Site *site, const char *reason)
{
	site->declined = true;
	site->function = NULL;
	site->reason = reason;
}

void
site_skip(Execution *execution, PlanState *node, const SiteType *type, const char *reason)
{
	if (execution->inspecting)
		site_decline(site_create(execution, node, type, sizeof(Site)), reason);
}

void
site_use_library(Site *site)
{
	site->source = "library";
}

Site *
library_site(Execution *execution, PlanState *node, const SiteType *type)
{
	Site *site = execution->inspecting ? site_create(execution, node, type, sizeof(Site)) : NULL;

	if (site != NULL)
		site_use_library(site);
	return site;
}

void
site_lower(Site *site)
{
	MemoryContext caller;
	Lowered lowered;
	int64 start;

	if (site->kernel != NULL || site->source != NULL || site->declined)
		return;
	start = clock_now();
	caller = MemoryContextSwitchTo(site->execution->estate->es_query_cxt);
	lowered = site->type->lower(site);
	site->frame = lowered.frame;
	site->reason = lowered.reason;
	site->calls = lowered.calls;
	MemoryContextSwitchTo(lowering_scratch());
	if (lowered.spec != NULL)
		site->kernel = kernel_pin(lowered.spec);
	else
		site->declined = true;
	counter_add(site->declined ? COUNT_DECLINED : COUNT_LOWERED, 1);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(lowering_scratch());
	site->lowering_time = clock_now() - start;
}

static void
adopt_kernel(Site *site, bool was_loaded, int64 waited)
{
	Assert(!site->declined && site->kernel->function != NULL);
	if (was_loaded)
		counter_add(COUNT_MEMORY_HITS, 1);
	site->source = site->kernel->compiled_here ? "compiled" : "disk";
	if (was_loaded)
		site->source = "memory";
	if (jit_dump_bitcode)
		dump_bitcode(site->kernel);
	execution_count_kernel(site->execution, site->lowering_time, waited);
	site->function = site->kernel->function;
}

static void
seek_code(Site *site, bool just_lowered)
{
	Kernel *kernel = site->kernel;
	bool was_loaded = just_lowered && kernel->function != NULL;
	int64 start = clock_now();

	if (site->execution->arrival_row > 0)
		kernel_await(kernel);
	else
		kernel_poll(kernel, heat_repays_compiling(site));

	if (kernel->function != NULL)
		adopt_kernel(site, was_loaded, clock_now() - start);
	else if (kernel->failure != NULL)
		site_decline(site,
					 MemoryContextStrdup(site->execution->estate->es_query_cxt, kernel->failure));
	else if (site->execution->arrival_row > 0)
		site_decline(site, "specjit.max_compilers is 0");
}

void
site_poll(Site *site)
{
	int64 rows = site->interval - site->countdown;
	bool just_lowered = false;

	if (heat_goes_to_cover(site, rows))
	{
		site->countdown = site->interval;
		return;
	}
	site->cold_rows += rows;
	heat_add(site, rows);
	if (site->kernel == NULL && heat_repays_lowering(site))
	{
		site_lower(site);
		just_lowered = true;
		rows = site->cold_rows;
	}
	if (site->kernel != NULL)
	{
		site->kernel->work += rows * site->type->weight * site->runs;
		seek_code(site, just_lowered);
	}
	if (just_lowered && site->function == NULL)
		site->execution->spent += site->lowering_time;
	site->interval = site->countdown = heat_interval(site);
}

/* This runs while the executor's memory is being freed, perhaps after an error. */
void
site_end(Site *site)
{
	if (site->kernel == NULL)
		return;
	site->kernel->work +=
		Max(site->interval - site->countdown, INT64CONST(0)) * site->type->weight * site->runs;
	kernel_unpin(site->kernel);
	counter_add(COUNT_ROWS, site->rows);
	counter_add(COUNT_HANDED_BACK, site->frame.handed_back);
}

SiteReport *
site_report_of(const Site *site, const char *name, int64 rows)
{
	SiteReport *report = palloc(sizeof(SiteReport));

	*report = (SiteReport) {.node = site->node, .name = name, .rows = rows};
	return report;
}

List *
site_report(Site *site)
{
	SiteReport *report;

	if (site->report != NULL)
		return site->report(site);
	report = site_report_of(site, site->type->name, site->rows);
	report->handed_back = site->frame.handed_back;
	return list_make1(report);
}

const char *
site_reason(const Site *site)
{
	if (site->declined)
		return site->reason;
	if (site->source != NULL)
		return site->reason != NULL ? psprintf("only deforming is compiled: %s", site->reason)
									: NULL;
	if (site->kernel == NULL && site->covered_rows > 0 && site->cold_rows == 0)
		return "a pipeline takes its rows";
	if (site->kernel == NULL)
		return site->cold_rows == 0 && site->countdown == site->interval
				   ? "never executed"
				   : "too few rows to look for a kernel";
	if (settings.max_compilers == 0)
		return "specjit.max_compilers is 0";
	return heat_repays_compiling(site) ? "the kernel was not ready in time"
									   : "not yet enough work to repay compiling";
}
