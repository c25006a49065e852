/* specjit.explain(): runs a statement, and returns a row for each site and each part of a pipeline.
 */
#include "sql.h"

#include "watch.h"
#include "workers.h"

/* Version 1.0 of the extension ends with "reason", and lists only the statement's own sites. */
#define COLUMNS_THROUGH_REASON 13

typedef struct Explainer
{
	Watcher watcher;
	Findings *findings;
	const char *reason; /* why nothing in the statement's own plan is compiled */
} Explainer;

static void
gather(Watcher *seeing, Execution *execution, const char *statement)
{
	findings_gather(((Explainer *) seeing)->findings, execution, statement);
}

static void
note_obstacle(Watcher *seeing, const PlanState *top, const char *reason, const char *statement)
{
	Explainer *self = (Explainer *) seeing;

	findings_add(self->findings, findings_of_obstacle(top, reason), statement);
	if (statement == NULL)
		self->reason = MemoryContextStrdup(seeing->memory, reason);
}

static bool
is_old_version(FunctionCallInfo fcinfo)
{
	return ((ReturnSetInfo *) fcinfo->resultinfo)->setDesc->natts == COLUMNS_THROUGH_REASON;
}

static void
return_finding(FunctionCallInfo fcinfo, const Finding *finding)
{
	const char *const *texts = finding->texts;
	bool batched = finding->batches > 0;
	ResultRow row = {0};

	row_add(&row, Int32GetDatum(finding->node_id), true);
	row_add_text(&row, texts[FINDING_NODE]);
	row_add_text(&row, texts[FINDING_SITE]);
	row_add_text(&row, texts[FINDING_KERNEL]);
	row_add_text(&row, texts[FINDING_SOURCE]);
	row_add(&row, Int64GetDatum(finding->rows), true);
	row_add(&row, Int64GetDatum(finding->handed_back), true);
	row_add(&row, Int64GetDatum(finding->dropped), true);
	row_add(&row, Int64GetDatum(finding->batches), batched);
	row_add(&row, Float8GetDatum((double) finding->batch_rows / (double) Max(finding->batches, 1)),
			batched);
	row_add(&row, Int32GetDatum(finding->least_batch), batched);
	row_add(&row, Int32GetDatum(finding->greatest_batch), batched);
	row_add_text(&row, texts[FINDING_REASON]);
	row_add(&row, Int32GetDatum(finding->pipeline), texts[FINDING_PART] != NULL);
	row_add_text(&row, texts[FINDING_PART]);
	row_add_text(&row, texts[FINDING_CALLS]);
	row_add(&row, Int64GetDatum(finding->worker_rows), true);
	row_add_text(&row, finding->statement);
	row_return(&row, fcinfo);
}

static void
return_reason(FunctionCallInfo fcinfo, const char *reason)
{
	ResultRow row = {0};

	while (row.count < COLUMNS_THROUGH_REASON - 1)
		row_add(&row, (Datum) 0, false);
	row_add_text(&row, reason);
	row_return(&row, fcinfo);
}

/* Inner statements end first, and are listed last. */
static int
return_findings(FunctionCallInfo fcinfo, const Findings *findings, bool nested)
{
	int count = 0;
	ListCell *cell;

	foreach(cell, findings_list(findings))
	{
		const Finding *finding = lfirst(cell);

		if ((finding->statement != NULL) != nested ||
			(is_old_version(fcinfo) && (nested || finding->texts[FINDING_SITE] == NULL)))
			continue;
		return_finding(fcinfo, finding);
		count++;
	}
	return count;
}

SQL_FUNCTION(specjit_explain)
{
	Explainer self = {.watcher = {.runs = true, .see = gather, .see_obstacle = note_obstacle},
					  .findings = findings_create()};
	int count;

	InitMaterializedSRF(fcinfo, 0);
	if (PG_ARGISNULL(0))
		return (Datum) 0;
	watch_statement(&self.watcher, fcinfo, 1);
	count = return_findings(fcinfo, self.findings, false);
	count += return_findings(fcinfo, self.findings, true);
	if (self.watcher.reason != NULL)
		return_reason(fcinfo, self.watcher.reason);
	else if (count == 0 && self.reason != NULL)
		return_reason(fcinfo, self.reason);
	else if (count == 0 && !self.watcher.hid_some)
		return_reason(fcinfo, "the plan has nothing to compile");
	if (self.watcher.hid_some)
		return_reason(fcinfo, "statements that ran as another role are not shown");
	return (Datum) 0;
}
