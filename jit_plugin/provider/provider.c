/*
 * The library's entry points: the JIT provider's callbacks and the executor hook.  The server asks
 * a provider to compile each expression while the plan is half built, when slots are not yet known.
 * So we decline those, and hook the whole plan when it starts to run.
 */
#include "provider.h"

#include "access/parallel.h"
#include "miscadmin.h"
#include "utils/fmgrprotos.h"

#include "attach.h"
#include "client.h"
#include "copy_command.h"
#include "inspect/explain_option.h"
#include "inspect/watch.h"
#include "inspect/workers.h"
#include "ir_templates/server/settings.h"
#include "jit_plugin/base/library.h"
#include "jit_plugin/base/shared.h"
#include "jit_plugin/base/tuning.h"
#include "jit_plugin/cache/jobs.h"
#include "jit_plugin/cache/meter.h"
#include "jit_plugin/sites/heat.h"
#include "lookups.h"

#pragma GCC visibility push(default)
PG_MODULE_MAGIC;
extern void _PG_init(void);
#pragma GCC visibility pop

extern EXPORTED void _PG_jit_provider_init(JitProviderCallbacks *callbacks);

static ExecutorRun_hook_type next_executor_run;
static bool is_provider;

static bool
is_named_as_provider(void)
{
	const char *slash = strrchr(jit_provider, '/');

	return strcmp(slash != NULL ? slash + 1 : jit_provider, "specjit") == 0;
}

/* A preloaded library, or a parallel worker's, is not yet the provider until the server asks. */
bool
provider_is_active(void)
{
	if (!is_provider && jit_enabled && is_named_as_provider())
		DirectFunctionCall1(pg_jit_available, (Datum) 0);
	return is_provider && jit_enabled && settings.enabled;
}

const char *
provider_obstacle(void)
{
	if (!jit_enabled)
		return "jit is off";
	if (!settings.enabled)
		return "specjit.enabled is off";
	if (!provider_is_active())
		return "jit_provider is not specjit";
	return jit_expressions ? NULL : "jit_expressions is off";
}

const char *
plan_obstacle(const PlannedStmt *plan)
{
	const char *reason = provider_obstacle();

	if (reason != NULL || flags_ask_for_jit(plan->jitFlags))
		return reason;
	if (jit_above_cost >= 0 && plan->planTree->total_cost > jit_above_cost)
		return "JIT was not asked for when the plan was made";
	return psprintf("the plan's cost, %.2f, is below jit_above_cost, %g%s",
					plan->planTree->total_cost, jit_above_cost,
					jit_above_cost < 0 ? ", which disables JIT" : "");
}

static pg_noinline void
attach_inspected(QueryDesc *query)
{
	if (provider_is_active() && execution_find(query->estate) == NULL)
		workers_ask(attach(query, TO_INSPECT));
}

/* A plan that has already run may hold states of the server's, so it is left as it is. */
static void
executor_run(QueryDesc *query, ScanDirection direction, uint64 count EXECUTOR_RUN_EXTRA_PARAMETER)
{
	bool owes_findings = workers_are_asked(query->estate) && IsParallelWorker();
	int32 *tiny_runs = NULL;
	int64 started;

	jobs_reap();
	if (flags_ask_for_jit(query->estate->es_jit_flags) && !query->already_executed)
	{
		if (unlikely(owes_findings || watch_intent() == TO_INSPECT ||
					 (query->instrument_options != 0 && explain_option_is_wanted())))
			attach_inspected(query);
		else if (!heat_admits(query->plannedstmt, &tiny_runs))
			lookups_attach(query);
		else if (provider_is_active() && execution_find(query->estate) == NULL)
			attach(query, TO_RUN)->tiny_runs = tiny_runs;
	}

	started = heat_start_timing(tiny_runs);
	client_run(next_executor_run != NULL ? next_executor_run : standard_ExecutorRun, query,
			   direction, count EXECUTOR_RUN_EXTRA_ARGUMENT);
	if (started != 0)
		heat_end_timing(tiny_runs, started);
	if (unlikely(owes_findings))
		workers_answer(query->estate);
}

/* Kernels own nothing, and executions clean up with their memory. */
static void
reset_after_error(void)
{
}

void
_PG_init(void)
{
	if (!library_init())
		return;
	settings_define();
	shared_state_init();
	meter_init();
	next_executor_run = ExecutorRun_hook;
	ExecutorRun_hook = executor_run;
	explain_option_install();
	if (!process_shared_preload_libraries_in_progress)
		return;
	copy_command_install();
	if (is_named_as_provider())
		setting_replace_default("jit_above_cost", DEFAULT_JIT_ABOVE_COST);
}

/* The plan is half built when this is called.  Expressions are hooked when it starts to run. */
static bool
compile_expr(ExprState *state)
{
	return false;
}

void
_PG_jit_provider_init(JitProviderCallbacks *callbacks)
{
	JitProviderInit first = (JitProviderInit) library_delegate("_PG_jit_provider_init");

	if (first != NULL)
	{
		first(callbacks);
		return;
	}
	callbacks->reset_after_error = reset_after_error;
	callbacks->release_context = execution_release_context;
	callbacks->compile_expr = compile_expr;
	is_provider = true;
}
