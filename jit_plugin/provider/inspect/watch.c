/* Plans are seen from a hook on their end, which is not installed until something is watched. */
#include "watch.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "jit_plugin/provider/attach.h"
#include "jit_plugin/provider/provider.h"
#include "statements.h"

Watcher *watcher;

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

/* Nothing more will run, so attaching to a plan now only lists its sites. */
static void
show(QueryDesc *query)
{
	MemoryContext caller = MemoryContextSwitchTo(query->estate->es_query_cxt);
	Execution *execution = execution_find(query->estate);
	const char *statement = nested_text(query);
	const char *reason = NULL;

	if (!watcher->runs && statement == NULL && execution == NULL)
	{
		query->estate->es_jit_flags = jit_tuple_deforming ? PGJIT_DEFORM : PGJIT_NONE;
		watcher->see(watcher, attach(query, TO_LIST), NULL, NULL);
	}
	else if (watcher->runs)
	{
		if (execution == NULL)
			reason = plan_obstacle(query->plannedstmt);
		if (execution == NULL && (reason != NULL || !query->already_executed))
			execution = attach(query, TO_LIST);
		if (execution != NULL)
			watcher->see(watcher, execution, reason, statement);
	}
	MemoryContextSwitchTo(caller);
}

void
watch_show(Execution *execution, const char *text)
{
	if (execution->inspecting)
		watcher->see(watcher, execution, NULL, strcmp(text, watcher->text) != 0 ? text : NULL);
}

static void
executor_end(QueryDesc *query)
{
	if (watcher != NULL)
		show(query);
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
		next_executor_end = ExecutorEnd_hook;
		ExecutorEnd_hook = executor_end;
		is_installed = true;
	}
	self->text = statement_planned_text(&statement);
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
