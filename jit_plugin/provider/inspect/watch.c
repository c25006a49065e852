/*
 * A plan is shown if it both starts and ends under one watcher.  The hooks for that are not
 * installed until something is watched.
 */
#include "watch.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/snapmgr.h"

#include "jit_plugin/provider/attach.h"
#include "jit_plugin/provider/provider.h"
#include "statements.h"

Watcher *watcher;

static ExecutorStart_hook_type next_executor_start;
static ExecutorEnd_hook_type next_executor_end;

/* A function's body holds several statements. */
static const char *
nested_text(const QueryDesc *query)
{
	const PlannedStmt *plan = query->plannedstmt;
	const char *text = query->sourceText != NULL ? query->sourceText : "";

	if (strcmp(text, watcher->text) == 0)
		return NULL;
	if (plan->stmt_location < 0 || plan->stmt_location + plan->stmt_len > strlen(text))
		return text;
	text += plan->stmt_location;
	if (plan->stmt_len > 0)
		text = pnstrdup(text, plan->stmt_len);
	return text + strspn(text, " \t\r\n");
}

/* Attaching takes a plan that has not run, so the sites of one that was left alone are not known.
 */
static void
show(QueryDesc *query)
{
	EState *estate = query->estate;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	Execution *execution = execution_find(estate);
	const char *statement = nested_text(query);
	const char *reason;

	if (!watcher->runs)
	{
		if (statement == NULL && (estate->es_top_eflags & EXEC_FLAG_EXPLAIN_ONLY))
		{
			estate->es_jit_flags = jit_tuple_deforming ? PGJIT_DEFORM : PGJIT_NONE;
			watcher->see(watcher, attach(query, TO_LIST), NULL);
		}
	}
	else if (execution != NULL)
		watcher->see(watcher, execution, statement);
	else if ((reason = plan_obstacle(query->plannedstmt)) != NULL)
		watcher->see_obstacle(watcher, query->planstate, reason, statement);
	MemoryContextSwitchTo(caller);
}

static bool
may_show(void)
{
	bool may = has_privs_of_role(watcher->role, GetUserId());

	watcher->hid_some |= !may;
	return may;
}

void
watch_show(Execution *execution, const char *text)
{
	if (execution->inspecting && may_show())
		watcher->see(watcher, execution, strcmp(text, watcher->text) != 0 ? text : NULL);
}

static void
executor_start(QueryDesc *query, int flags)
{
	if (watcher != NULL)
	{
		bool is_shown = may_show();
		MemoryContext caller = MemoryContextSwitchTo(watcher->memory);

		watcher->started = is_shown ? list_append_unique_ptr(watcher->started, query)
									: list_delete_ptr(watcher->started, query);
		MemoryContextSwitchTo(caller);
	}
	(next_executor_start != NULL ? next_executor_start : standard_ExecutorStart)(query, flags);
}

static void
executor_end(QueryDesc *query)
{
	if (watcher != NULL && list_member_ptr(watcher->started, query))
	{
		watcher->started = list_delete_ptr(watcher->started, query);
		show(query);
	}
	(next_executor_end != NULL ? next_executor_end : standard_ExecutorEnd)(query);
}

void
watch_statement(Watcher *self, FunctionCallInfo fcinfo, int first_value)
{
	static bool is_installed;
	Watcher *outer = watcher;
	Statement statement = statement_read(fcinfo, first_value, self->runs);

	if (!is_installed)
	{
		next_executor_start = ExecutorStart_hook;
		ExecutorStart_hook = executor_start;
		next_executor_end = ExecutorEnd_hook;
		ExecutorEnd_hook = executor_end;
		is_installed = true;
	}
	self->text = statement_planned_text(&statement);
	self->role = GetUserId();
	self->memory = CurrentMemoryContext;
	CommandCounterIncrement();
	PushCopiedSnapshot(GetTransactionSnapshot());
	UpdateActiveSnapshotCommandId();
	watcher = self;
	PG_TRY();
	{
		self->reason = statement_run(&statement, self->runs);
	}
	PG_FINALLY();
	{
		watcher = outer;
	}
	PG_END_TRY();
	PopActiveSnapshot();
	CommandCounterIncrement();
}
