/*
 * Running executions are on one list, since the server's callbacks name only an EState or a
 * JitContext.  A JitContext is made only when a kernel is first used, so that EXPLAIN reports JIT
 * only for a query that has had some.
 */
#include "execution.h"

#include "heat.h"
#include "site.h"

static dlist_head executions = DLIST_STATIC_INIT(executions);

static void
execution_end(void *argument)
{
	Execution *execution = argument;

	dlist_delete(&execution->link);
	if (execution->jit != NULL)
		compat_forget_jit_context(execution->jit);
	heat_remember(execution);
	for (Site *site = execution->sites; site != NULL; site = site->next)
		site_end(site);
}

Execution *
execution_begin(EState *estate, Intent intent)
{
	Execution *execution = palloc(sizeof(Execution));

	*execution = (Execution) {
		.estate = estate,
		.eager = settings.mode == MODE_EAGER,
		.arrival_row = heat_arrival_row(),
		.inspecting = intent != TO_RUN,
		.only_lists = intent == TO_LIST,
		.on_end = {.func = execution_end, .arg = execution},
	};
	dlist_push_head(&executions, &execution->link);
	MemoryContextRegisterResetCallback(estate->es_query_cxt, &execution->on_end);
	return execution;
}

Execution *
execution_find(const EState *estate)
{
	dlist_iter iter;

	dlist_foreach(iter, &executions)
	{
		Execution *execution = dlist_container(Execution, link, iter.cur);

		if (execution->estate == estate)
			return execution;
	}
	return NULL;
}

void
execution_count_kernel(Execution *execution, int64 lowering, int64 waiting)
{
	EState *estate = execution->estate;

	if (execution->jit == NULL)
	{
		JitContext *context = MemoryContextAllocZero(estate->es_query_cxt, sizeof(JitContext));

		context->flags = estate->es_jit_flags;
		compat_remember_jit_context(context);
		estate->es_jit = execution->jit = context;
	}
	execution->jit->instr.created_functions++;
	instr_time_add_microseconds(&execution->jit->instr.generation_counter, lowering);
	instr_time_add_microseconds(&execution->jit->instr.emission_counter, waiting);
}

/*
 * The server is about to free it.  After an error this is not called, and execution_end cleans up.
 */
void
execution_release_context(JitContext *context)
{
	dlist_iter iter;

	dlist_foreach(iter, &executions)
	{
		Execution *execution = dlist_container(Execution, link, iter.cur);

		if (execution->jit == context)
		{
			execution->jit = NULL;
			return;
		}
	}
}
