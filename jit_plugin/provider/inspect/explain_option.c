/*
 * Each node lists its own findings.  In text each is a line, with nothing that is zero or absent.
 * The other formats have an array, "Specjit".  Sites that had no rows are listed only with VERBOSE.
 */
#include "explain_option.h"

#include "access/xact.h"

#include "ir_templates/server/explain.h"
#include "jit_plugin/provider/provider.h"
#include "workers.h"

/* The option is read long before the plan runs, and nothing leads from the one to the other. */
static TimestampTz requested_in;

static void
note_request(void)
{
	requested_in = GetCurrentStatementStartTimestamp();
}

bool
explain_option_is_wanted(void)
{
	return settings.explain || requested_in == GetCurrentStatementStartTimestamp();
}

static void
print_text(ExplainState *state, const char *label, const char *value)
{
	if (value != NULL && state->format == EXPLAIN_FORMAT_TEXT)
		appendStringInfo(state->str, "  %s: %s", label, value);
	else if (value != NULL)
		ExplainPropertyText(label, value, state);
}

static void
print_count(ExplainState *state, const char *label, int64 value, bool is_of_note)
{
	if (state->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyInteger(label, NULL, value, state);
	else if (is_of_note || value != 0)
		appendStringInfo(state->str, "  %s: %lld", label, (long long) value);
}

static void
print_finding(ExplainState *state, const Finding *finding)
{
	const char *const *texts = finding->texts;
	bool is_text = state->format == EXPLAIN_FORMAT_TEXT;

	ExplainOpenGroup("Item", NULL, true, state);
	if (is_text)
		appendStringInfo(state->str, "%*sSpecjit", state->indent * 2, "");
	if (texts[FINDING_PART] != NULL)
		print_count(state, "Pipeline", finding->pipeline, true);
	print_text(state, "Part", texts[FINDING_PART]);
	print_text(state, "Site", texts[FINDING_SITE]);
	print_text(state, "Source", texts[FINDING_SOURCE]);
	print_text(state, "Kernel", state->verbose ? texts[FINDING_KERNEL] : NULL);
	if (texts[FINDING_SOURCE] != NULL)
	{
		print_count(state, "Rows", finding->rows, true);
		print_count(state, "Worker Rows", finding->worker_rows, false);
		print_count(state, "Handed Back", finding->handed_back, false);
		print_count(state, "Dropped", finding->dropped, false);
	}
	print_text(state, "Calls", texts[FINDING_CALLS]);
	print_text(state, "Reason", texts[FINDING_REASON]);
	if (is_text)
		appendStringInfoChar(state->str, '\n');
	ExplainCloseGroup("Item", NULL, true, state);
}

/* EXPLAIN may leave out a Gather at the top. */
static bool
is_top(const PlanState *node, const ExplainState *state)
{
	const Plan *top = state->pstmt->planTree;

	return node->plan == (state->hide_workers ? outerPlan(top) : top);
}

static List *
findings_to_print(const PlanState *node, const ExplainState *state)
{
	Execution *execution = execution_find(node->state);
	const char *reason;

	if (execution != NULL && execution->findings == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(node->state->es_query_cxt);
		Findings *findings = findings_create();

		findings_gather(findings, execution, NULL);
		execution->findings = findings;
		MemoryContextSwitchTo(caller);
	}
	if (execution != NULL)
		return findings_of_node(execution->findings, node->plan->plan_node_id);
	reason = is_top(node, state) ? plan_obstacle(state->pstmt) : NULL;
	return reason != NULL ? findings_of_obstacle(node, reason) : NIL;
}

static void
print_node(PlanState *node, ExplainState *state)
{
	ListCell *cell;

	ExplainOpenGroup("Specjit", "Specjit", false, state);
	foreach(cell, findings_to_print(node, state))
	{
		const Finding *finding = lfirst(cell);

		if (state->verbose ||
			!(finding->is_idle || decline_is_harmless(finding->texts[FINDING_REASON])))
			print_finding(state, finding);
	}
	ExplainCloseGroup("Specjit", "Specjit", false, state);
}

void
explain_option_install(void)
{
	static const ExplainOption option = {"specjit", &settings.explain, note_request, print_node};

	explain_add_option(&option);
}
