/*
 * A site starts cold, and is polled at intervals of its rows.  At a poll it may be lowered to a
 * spec, which finds it a Kernel; then have that compiled; and at last adopt the code.  heat.c says
 * when each step is worth taking.  A site that cannot go on is declined, with a reason.
 */
#include "site.h"

#include "access/parallel.h"

#include "heat.h"
#include "jit_plugin/base/clock.h"
#include "jit_plugin/base/counters.h"
#include "jit_plugin/base/tuning.h"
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

/*
 * Sites that see few rows hold nothing back, and a short query should not pay for counting them.
 * A parallel query's leader counts for its workers.
 */
static void
count_decline(const SiteType *type, const char *reason, double rows)
{
	if (rows >= POLL_WORK && !IsParallelWorker())
		declines_add(counted_declines(), type->name, reason, rows);
}

void
site_decline(Site *site, const char *reason)
{
	site->declined = true;
	site->function = NULL;
	site->reason = reason;
	if (site->cold_rows + site->rows > 0)
		count_decline(site->type, reason,
					  Max(heat_expected_rows(site), (double) (site->cold_rows + site->rows)));
}

void
site_skip(Execution *execution, PlanState *node, const SiteType *type, const char *reason)
{
	if (execution->inspecting)
		site_decline(site_create(execution, node, type, sizeof(Site)), reason);
	if (!execution->only_lists)
		count_decline(type, reason, heat_rows_reaching(node));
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
		site_decline(site, lowered.reason);
	site->earlier_work = site->kernel != NULL ? site->kernel->work : 0;
	site->was_loaded = site->kernel != NULL && site->kernel->function != NULL;
	counter_add(site->declined ? COUNT_DECLINED : COUNT_LOWERED, 1);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(lowering_scratch());
	site->lowering_time = clock_now() - start;
}

static void
adopt_kernel(Site *site, int64 waited)
{
	Assert(!site->declined && site->kernel->function != NULL);
	if (site->was_loaded)
		counter_add(COUNT_MEMORY_HITS, 1);
	site->source = site->kernel->compiled_here ? "compiled" : "disk";
	if (site->was_loaded)
		site->source = "memory";
	if (jit_dump_bitcode)
		dump_bitcode(site->kernel);
	execution_count_kernel(site->execution, site->lowering_time, waited);
	site->function = site->adopted = site->kernel->function;
	site->tend_at = TENDING_WORK / site->type->weight;
}

/*
 * Starts the compiles that the query's later pipelines will want, as the cluster has room.  Returns
 * whether any has yet to get its code.  Nothing may be lowered from a plan that is in disguise.
 */
static bool
anticipate(Execution *execution)
{
	bool any_waits = false;

	if (execution->disguised_scans > 0)
		return true;
	for (Site *site = execution->sites; site != NULL; site = site->next)
	{
		if (site->declined || site->source != NULL || site->cold_rows > 0 ||
			!heat_repays_anticipating(site))
			continue;
		site_lower(site);
		if (site->kernel == NULL)
			continue;
		kernel_poll(site->kernel,
					settings.optimize == OPTIMIZE_ALWAYS ? EFFORT_FULL : EFFORT_QUICK);
		any_waits |= site->kernel->function == NULL && site->kernel->failure == NULL;
	}
	return any_waits;
}

/* One that is being timed goes back to the kernel's function by itself. */
void
site_tend(Site *site)
{
	Kernel *kernel = site->kernel;
	Execution *execution = site->execution;
	bool any_is_quick = false;

	if (execution->anticipates)
		execution->anticipates = anticipate(execution) || !execution->eager;
	for (Site *other = execution->sites; other != NULL; other = other->next)
	{
		if (other->function == NULL || !other->kernel->is_quick)
			continue;
		kernel_poll(other->kernel, heat_further_effort(other));
		any_is_quick = true;
	}
	if (site->function == site->adopted)
		site->function = kernel->function;
	site->adopted = kernel->function;
	site->tend_at = any_is_quick || execution->anticipates
						? site->rows + TENDING_WORK / site->type->weight
						: PG_INT64_MAX;
}

static void
seek_code(Site *site)
{
	Kernel *kernel = site->kernel;
	Effort effort = heat_first_effort(site);
	int64 start = clock_now();

	kernel_poll(kernel, kernel->function != NULL ? heat_further_effort(site) : effort);
	if (effort != EFFORT_NONE && !kernel_has(kernel, effort))
	{
		site->execution->anticipates = true;
		(void) anticipate(site->execution);
		if (site->execution->arrival_row > 0)
			kernel_await(kernel, effort);
	}

	if (kernel->function != NULL)
		adopt_kernel(site, clock_now() - start);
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

	if (site->declined)
		return;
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
		seek_code(site);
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
	site->kernel->work += site->rows * site->type->weight;
	heat_earn(site);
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

bool
site_is_idle(const Site *site)
{
	return !site->declined && site->source == NULL && site->cold_rows == 0 &&
		   (site->countdown == site->interval || (site->kernel == NULL && site->covered_rows > 0));
}

const char *
site_reason(const Site *site)
{
	if (site->declined)
		return site->reason;
	if (site->source != NULL)
		return site->reason != NULL ? psprintf("only deforming is compiled: %s", site->reason)
									: NULL;
	if (site->kernel != NULL && settings.max_compilers == 0)
		return "specjit.max_compilers is 0";
	if (site_is_idle(site))
		return site->kernel == NULL && site->covered_rows > 0 ? "a pipeline takes its rows"
															  : "never executed";
	if (site->kernel == NULL)
		return "too few rows to look for a kernel";
	return heat_first_effort(site) != EFFORT_NONE ? "the kernel was not ready in time"
												  : "not yet enough work to repay compiling";
}
