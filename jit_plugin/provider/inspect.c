/*
 * specjit.ir() and specjit.explain().  The query is planned and started as the caller, like any
 * other, so privileges and row security apply.
 */
#include "sql.h"

#include "access/xact.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "tcop/tcopprot.h"
#include "utils/regproc.h"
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

static char *
node_on_one_line(const PlanState *node)
{
	char *name = pstrdup(node_name((PlanState *) node));

	for (char *at = name; (at = strchr(at, '\n')) != NULL;)
		*at = ' ';
	return name;
}

/* A comment that says which kernel it is, and then one for each part of a pipeline. */
static char *
heading(Site *site, const char *comment)
{
	List *reports = site_report(site);
	const SiteReport *main = NULL;
	StringInfoData parts;
	ListCell *cell;

	initStringInfo(&parts);
	foreach(cell, reports)
	{
		const SiteReport *report = lfirst(cell);

		if (main == NULL && report->name != NULL)
			main = report;
		if (report->part == NULL)
			continue;
		appendStringInfo(&parts, "%s   %s: %s", comment, report->part,
						 node_on_one_line(report->node));
		if (report->name != NULL)
			appendStringInfo(&parts, " (%s)", report->name);
		appendStringInfoChar(&parts, '\n');
	}
	return psprintf("%s %s: %s, kernel %s\n%s", comment,
					node_on_one_line(main != NULL ? main->node : site->node),
					main != NULL ? main->name : site->type->name, site->kernel->name, parts.data);
}

static char *
stage_text(Site *site, const char *stage)
{
	const char *text = strchr(site->kernel->key, '\n') + 1;

	if (strcmp(stage, "spec") != 0)
	{
		char *cause;
		StringInfo output = kernel_render(site->kernel, stage, &cause);

		if (output == NULL)
			ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
							errmsg("could not compile a kernel: %s", cause)));
		text = output->data;
	}
	return psprintf("%s%s", heading(site, strcmp(stage, "asm") == 0 ? "#" : ";"), text);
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

/* Version 1.0 of the extension ends with "reason", and so lists only the parts that are sites. */
#define COLUMNS_THROUGH_REASON 13

/* NULL if there are none. */
static const char *
function_names(const List *functions)
{
	const char *names = NULL;
	ListCell *cell;

	foreach(cell, functions)
	{
		const char *name = format_procedure(lfirst_oid(cell));

		names = names != NULL ? psprintf("%s, %s", names, name) : name;
	}
	return names;
}

static void
explain_part(FunctionCallInfo fcinfo, const Site *site, const SiteReport *report, int pipeline,
			 const char *reason)
{
	bool ran = site->source != NULL;
	bool batched = report->batches > 0;
	ResultRow row = {0};

	if (report->name == NULL &&
		((ReturnSetInfo *) fcinfo->resultinfo)->setDesc->natts == COLUMNS_THROUGH_REASON)
		return;
	row_add(&row, Int32GetDatum(report->node->plan->plan_node_id), true);
	row_add_text(&row, node_name((PlanState *) report->node));
	row_add_text(&row, report->name);
	row_add_text(&row, ran && site->kernel != NULL ? site->kernel->name : site->source);
	row_add_text(&row, site->source);
	row_add(&row, Int64GetDatum(report->rows), true);
	row_add(&row, Int64GetDatum(report->handed_back), true);
	row_add(&row, Int64GetDatum(report->dropped), true);
	row_add(&row, Int64GetDatum(report->batches), batched);
	row_add(&row, Float8GetDatum((double) report->batch_rows / (double) Max(report->batches, 1)),
			batched);
	row_add(&row, Int32GetDatum(report->least_batch), batched);
	row_add(&row, Int32GetDatum(report->greatest_batch), batched);
	row_add_text(&row, reason);
	row_add(&row, Int32GetDatum(pipeline), report->part != NULL);
	row_add_text(&row, report->part);
	row_add_text(&row, ran ? function_names(site->calls) : NULL);
	row_return(&row, fcinfo);
}

static void
explain_sites(FunctionCallInfo fcinfo, const Execution *execution, const char *reason)
{
	int pipelines = 0;
	ListCell *cell;

	foreach(cell, sites_of(execution))
	{
		Site *site = lfirst(cell);
		ListCell *report;

		pipelines += site->report != NULL;
		foreach(report, site_report(site))
			explain_part(fcinfo, site, lfirst(report), pipelines,
						 reason != NULL ? reason : site_reason(site));
	}
	if (execution->sites == NULL)
	{
		ResultRow row = {0};

		while (row.count < COLUMNS_THROUGH_REASON - 1)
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
