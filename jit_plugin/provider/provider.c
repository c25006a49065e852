/* The library's entry points: the JIT provider's callbacks and the executor hook. */
#include "provider.h"

#include "miscadmin.h"
#include "utils/fmgrprotos.h"

#include "attach.h"
#include "client.h"
#include "copy_command.h"
#include "jit_plugin/base/counters.h"
#include "jit_plugin/base/library.h"
#include "jit_plugin/cache/jobs.h"
#include "jit_plugin/sites/heat.h"
#include "lookups.h"

#pragma GCC visibility push(default)
PG_MODULE_MAGIC;
extern void _PG_init(void);
#pragma GCC visibility pop

extern EXPORTED void _PG_jit_provider_init(JitProviderCallbacks *callbacks);

static ExecutorRun_hook_type next_executor_run;
static bool is_provider;

/* A preloaded library, or a parallel worker's, is not yet the provider until the server asks. */
bool
provider_is_active(void)
{
	if (!is_provider && jit_enabled)
	{
		const char *slash = strrchr(jit_provider, '/');

		if (strcmp(slash != NULL ? slash + 1 : jit_provider, "specjit") == 0)
			DirectFunctionCall1(pg_jit_available, (Datum) 0);
	}
	return is_provider && jit_enabled;
}

/* A plan that has already run may hold states of the server's, so it is left as it is. */
static void
executor_run(QueryDesc *query, ScanDirection direction, uint64 count EXECUTOR_RUN_EXTRA_PARAMETER)
{
	uint32 *tiny_runs;

	jobs_reap();
	if (flags_ask_for_jit(query->estate->es_jit_flags) && !query->already_executed)
	{
		if (!heat_admits(query->plannedstmt, &tiny_runs))
			lookups_attach(query);
		else if (provider_is_active() && execution_find(query->estate) == NULL)
			attach(query, false)->tiny_runs = tiny_runs;
	}

	client_run(next_executor_run != NULL ? next_executor_run : standard_ExecutorRun, query,
			   direction, count EXECUTOR_RUN_EXTRA_ARGUMENT);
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
	counters_init();
	next_executor_run = ExecutorRun_hook;
	ExecutorRun_hook = executor_run;
	if (process_shared_preload_libraries_in_progress)
		copy_command_install();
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
