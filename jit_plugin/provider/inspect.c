/*
 * specjit.ir() and specjit.explain().  The query is planned and started as the caller, like any
 * other, so privileges and row security apply.
 */
#include "sql.h"

#include "access/xact.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "tcop/tcopprot.h"
#include "utils/snapmgr.h"

#include "attach.h"
#include "jit_plugin/sites/site.h"
#include "node_names.h"
#include "provider.h"

static PlannedStmt *
plan_statement(const char *sql)
{
	List *parsed = pg_parse_query(sql);
	List *queries = NIL;

	if (list_length(parsed) == 1)
		queries = pg_analyze_and_rewrite_fixedparams(linitial(parsed), sql, NULL, 0, NULL);
	if (list_length(queries) != 1 || linitial_node(Query, queries)->commandType == CMD_UTILITY)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("query must be one SELECT, INSERT, UPDATE, DELETE or MERGE")));
	return pg_plan_query(linitial(queries), sql, CURSOR_OPT_PARALLEL_OK, NULL);
}

static QueryDesc *
start_query(const char *sql, int flags)
{
	PlannedStmt *plan = plan_statement(sql);
	QueryDesc *query;

	CommandCounterIncrement();
	PushCopiedSnapshot(GetTransactionSnapshot());
	UpdateActiveSnapshotCommandId();
	query = CreateQueryDesc(plan, sql, GetActiveSnapshot(), InvalidSnapshot, None_Receiver, NULL,
							NULL, 0);
	ExecutorStart(query, flags);
	return query;
}

static void
end_query(QueryDesc *query)
{
	ExecutorEnd(query);
	FreeQueryDesc(query);
	PopActiveSnapshot();
}

/* In the order of the plan, apart from those that were made while it ran. */
static List *
sites_of(const Execution *execution)
{
	List *sites = NIL;

	for (Site *site = execution->sites; site != NULL; site = site->next)
		sites = lcons(site, sites);
	return sites;
}

/* A site that is declined may make others in its place. */
static List *
lower_all(const Execution *execution)
{
	const Site *newest = NULL;

	while (execution->sites != newest)
	{
		newest = execution->sites;
		for (Site *site = execution->sites; site != NULL; site = site->next)
			site_lower(site);
	}
	return sites_of(execution);
}

static void
check_stage(const char *stage)
{
	static const char *const stages[] = {"spec", "llvm", "llvm-opt", "asm"};

	for (int i = 0; i < lengthof(stages); i++)
	{
		if (strcmp(stage, stages[i]) == 0)
			return;
	}
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("unknown stage \"%s\"", stage),
					errhint("The stages are spec, llvm, llvm-opt and asm.")));
}

/* Starts with a comment that says which kernel it is. */
static char *
stage_text(const Site *site, const char *stage)
{
	const char *text = strchr(site->kernel->key, '\n') + 1;
	char *node = pstrdup(node_name(site->node));

	if (strcmp(stage, "spec") != 0)
	{
		char *cause;
		StringInfo output = kernel_render(site->kernel, stage, &cause);

		if (output == NULL)
			ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
							errmsg("could not compile a kernel: %s", cause)));
		text = output->data;
	}
	for (char *at = node; (at = strchr(at, '\n')) != NULL;)
		*at = ' ';
	return psprintf("%s %s: %s, kernel %s\n%s", strcmp(stage, "asm") == 0 ? "#" : ";", node,
					site->type->name, site->kernel->name, text);
}

SQL_FUNCTION(specjit_ir)
{
	const char *stage = text_to_cstring(PG_GETARG_TEXT_PP(1));
	QueryDesc *query;
	ListCell *cell;

	check_stage(stage);
	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	query = start_query(text_to_cstring(PG_GETARG_TEXT_PP(0)), EXEC_FLAG_EXPLAIN_ONLY);
	query->estate->es_jit_flags = jit_tuple_deforming ? PGJIT_DEFORM : PGJIT_NONE;
	foreach(cell, lower_all(attach(query, true)))
	{
		Site *site = lfirst(cell);
		ResultRow row = {0};

		if (site->kernel == NULL)
			continue;
		row_add_text(&row, stage_text(site, stage));
		row_return(&row, fcinfo);
	}
	end_query(query);
	return (Datum) 0;
}

/* Why nothing at all in this query is compiled, or NULL. */
static const char *
query_reason(const PlannedStmt *plan)
{
	if (!jit_enabled)
		return "jit is off";
	if (!provider_is_active())
		return "jit_provider is not specjit";
	if (!jit_expressions)
		return "jit_expressions is off";
	if (!flags_ask_for_jit(plan->jitFlags))
		return psprintf("the plan's cost, %.2f, is below jit_above_cost, %g%s",
						plan->planTree->total_cost, jit_above_cost,
						jit_above_cost < 0 ? ", which disables JIT" : "");
	return NULL;
}

static void
explain_site(FunctionCallInfo fcinfo, const Site *site, const char *reason)
{
	bool ran = site->source != NULL;
	bool batched = site->batches > 0;
	ResultRow row = {0};

	row_add(&row, Int32GetDatum(site->node->plan->plan_node_id), true);
	row_add_text(&row, node_name(site->node));
	row_add_text(&row, site->type->name);
	row_add_text(&row, ran && site->kernel != NULL ? site->kernel->name : site->source);
	row_add_text(&row, site->source);
	row_add(&row, Int64GetDatum(site->rows), true);
	row_add(&row, Int64GetDatum(site->frame.handed_back), true);
	row_add(&row, Int64GetDatum(site->dropped), true);
	row_add(&row, Int64GetDatum(site->batches), batched);
	row_add(&row, Float8GetDatum((double) site->batch_rows / (double) Max(site->batches, 1)),
			batched);
	row_add(&row, Int32GetDatum(site->least_batch), batched);
	row_add(&row, Int32GetDatum(site->greatest_batch), batched);
	row_add_text(&row, reason);
	row_return(&row, fcinfo);
}

static void
explain_sites(FunctionCallInfo fcinfo, const Execution *execution, const char *reason)
{
	ListCell *cell;

	foreach(cell, sites_of(execution))
		explain_site(fcinfo, lfirst(cell), reason != NULL ? reason : site_reason(lfirst(cell)));
	if (execution->sites == NULL)
	{
		ResultRow row = {0};

		while (row.count < 12) /* the columns before "reason" */
			row_add(&row, (Datum) 0, false);
		row_add_text(&row, reason != NULL ? reason : "the plan has nothing to compile");
		row_return(&row, fcinfo);
	}
}

SQL_FUNCTION(specjit_explain)
{
	QueryDesc *query;
	const Execution *execution = NULL;
	const char *reason;

	InitMaterializedSRF(fcinfo, 0);
	query = start_query(text_to_cstring(PG_GETARG_TEXT_PP(0)), 0);
	reason = query_reason(query->plannedstmt);
	if (reason == NULL)
		execution = attach(query, true);
	ExecutorRun(query, ForwardScanDirection, 0 EXECUTOR_RUN_ONCE);
	ExecutorFinish(query);

	/* Nothing more will run, so attaching now only lists the sites. */
	explain_sites(fcinfo, execution != NULL ? execution : attach(query, true), reason);
	end_query(query);
	CommandCounterIncrement();
	return (Datum) 0;
}
