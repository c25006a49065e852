#include "scan.h"

#include "executor/execExpr.h"
#include "miscadmin.h"

#include "jit_plugin/sites/expression.h"
#include "ir_templates/operators/page.h"
#include "ir_templates/server/storage.h"
#include "ir_templates/runtime/buffers.h"
#include "jit_plugin/sites/node.h"
#include "probe.h"
#include "scan_steps.h"

typedef struct ScanSite
{
	NodeSite base;
	Fusion *fusion; /* NULL if every row goes up */
	Probe *probe;	/* NULL unless the rows go to a hash join, or to an aggregate of many groups */
	bool checked;	/* that the expressions still fit the table */
	bool on_page;	/* frame.page.rows describes the page that the scan is on */

	/* Which rows present_row has already dealt with in this run of the kernel, or -1. */
	int stored_row;
	int output_row;
	int counted_rows; /* of the page, that the table's statistics include */
} ScanSite;

static void hook_scan(Execution *execution, PlanState *node, Probe *probe, Fusion *fusion);

/* Each kind of site that cannot be had gives way to the next best. */
static void
give_way(ScanSite *self)
{
	Site *site = &self->base.site;

	node_unhook(&self->base);
	if (self->fusion != NULL)
		hook_scan(site->execution, site->node,
				  self->fusion->abandoned ? probe_begin(site->execution, &self->fusion->agg->ss.ps)
										  : NULL,
				  NULL);
	else
		expression_attach(site->execution, site->node);
}

static Lowered
lower_scan_site(Site *site)
{
	ScanSite *self = (ScanSite *) site;
	Lowered lowered =
		self->probe != NULL
			? lower_probing_scan((ScanState *) site->node, &self->probe->filter)
			: lower_scan((ScanState *) site->node, self->fusion != NULL ? self->fusion->agg : NULL);

	if (lowered.spec == NULL)
		give_way(self);
	else if (self->probe != NULL && !spec_contains(lowered.spec, OP_PROBE))
		self->probe = NULL;
	return lowered;
}

static const SiteType scan_site = {"scan", lower_scan_site, 1};
static const SiteType fused_site = {"scan+aggregate", lower_scan_site, 1};

static inline void
count_rows_before(ScanSite *self, const ScanState *node, int end)
{
	Assert(end >= self->counted_rows && end <= self->base.site.frame.page.rows.count);
	self->base.site.rows += end - self->counted_rows;
	count_heap_rows(node->ss_currentRelation, end - self->counted_rows);
	self->counted_rows = end;
}

/* Readies the kernel's row for the server's code, in the scan's slot and perhaps as the Agg's
 * input.
 */
static void
present_row(Frame *frame, bool as_output)
{
	ScanState *node = frame->page.node;
	ScanSite *self = node_site(&node->ps);

	if (self->stored_row != frame->page.row)
		store_row(node, &frame->page.rows, frame->page.row);
	self->stored_row = frame->page.row;
	count_rows_before(self, node, frame->page.row + 1);
	if (!as_output || self->output_row == frame->page.row)
		return;
	frame->agg->tmpcontext->ecxt_outertuple = frame->econtext->ecxt_outertuple = output_row(node);
	self->output_row = frame->page.row;
}

/* The interpreter would make these checks, but may never be given a row. */
static void
check_expressions(ScanSite *self)
{
	PlanState *node = self->base.site.node;

	if (node->qual != NULL)
		CheckExprStillValid(node->qual, node->ps_ExprContext);
	if (node->ps_ProjInfo != NULL)
		CheckExprStillValid(&node->ps_ProjInfo->pi_state, node->ps_ExprContext);
	self->checked = true;
}

static void
enter_page(ScanSite *self, HeapScanDesc scan)
{
	Site *site = &self->base.site;
	PageScan *page = &site->frame.page;
	int count = (int) scan->rs_ntuples;

	Assert(count > 0 && BufferIsValid(scan->rs_cbuf));
	if (!self->checked)
		check_expressions(self);
	page->rows = (PageRows) {
		.page = BufferGetPage(scan->rs_cbuf),
		.offsets = scan->rs_vistuples,
		.count = count,
		.next_page = prefetch_next_page(scan->rs_cbuf, scan->rs_cblock, count),
		.reach = SizeofHeapTupleHeader + (size_t) (page->share_read * BLCKSZ) / count,
	};
	if (self->probe != NULL)
		probe_review(self->probe, count);
	page->present = present_row;
	self->on_page = true;
	site_count_batch(site, count);
}

/* Finds the next row, and takes it off the scan's counter if the server has counted it. */
static inline bool
find_row(ScanSite *self, ScanState *node)
{
	PageScan *page = &self->base.site.frame.page;
	HeapScanDesc scan = heap_scan(node);

	if (likely(scan != NULL && scan->rs_inited && scan->rs_cindex + 1 < scan->rs_ntuples))
	{
		if (unlikely(!self->on_page))
			enter_page(self, scan);
		page->row = (int) scan->rs_cindex + 1;
		return true;
	}
	if (!fetch_by_server(node))
		return false;
	scan = heap_scan(node);
	count_heap_rows(node->ss_currentRelation, -1);
	enter_page(self, scan);
	page->row = (int) scan->rs_cindex;
	return true;
}

/* Accounts for rows that were not returned as the server's wrappers would have. */
static void
count_aggregated(Fusion *fusion, PlanState *node, int rows)
{
	fusion->hits += rows;
	if (node->instrument != NULL)
		node->instrument->tuplecount += rows;
	if (fusion->append != NULL && fusion->append->instrument != NULL)
		fusion->append->instrument->tuplecount += rows;
	ResetExprContext(fusion->agg->tmpcontext);
}

static inline void
count_probed(Probe *probe, Site *site, int dropped, int kept)
{
	PlanState *node = site->node;

	site->dropped += dropped;
	probe_count(probe, dropped, kept);
	if (node->instrument != NULL)
		node->instrument->tuplecount += dropped;
}

/* Runs the kernel from the current row, and moves the scan to the last row that it took. */
static inline int
run_kernel(ScanSite *self, ScanState *node)
{
	Site *site = &self->base.site;
	PageScan *page = &site->frame.page;
	MemoryContext caller = MemoryContextSwitchTo(node->ps.ps_ExprContext->ecxt_per_tuple_memory);
	int first = page->row;
	int status = site->function(&site->frame);
	int taken = page->row - first + (status != KERNEL_REJECTED);

	MemoryContextSwitchTo(caller);
	/* The server would read past its list if the position were left at the count. */
	Assert(taken > 0 && first + taken <= page->rows.count && page->consumed <= taken);
	heap_scan(node)->rs_cindex = first + taken - 1;
	count_rows_before(self, node, first + taken);
	InstrCountFiltered1(node, page->row - first - page->consumed);
	if (self->probe != NULL)
		count_probed(self->probe, site, page->consumed, status == KERNEL_DONE);
	else if (self->fusion != NULL)
		count_aggregated(self->fusion, &node->ps,
						 page->consumed + (status >= KERNEL_HAND_BACK_FROM));
	return status;
}

/* Does the rest for a row at which the kernel has stopped.  Returns it, if it is to go up. */
static TupleTableSlot *
finish_row(ScanSite *self, ScanState *node, int status)
{
	Frame *frame = &self->base.site.frame;

	if (status == KERNEL_NEW_GROUP)
	{
		self->fusion->has_miss = frame->grouping.table != NULL;
		return output_row(node);
	}
	frame->handed_back++;
	if (status == KERNEL_HAND_BACK_PASSED)
		return output_row(node);
	if (status == KERNEL_HAND_BACK)
		return passes_by_server(node) ? output_row(node) : NULL;
	Assert(self->fusion != NULL);
	finish_transitions(frame, frame->grouping.states, status);
	return NULL;
}

/* False if the site has given way to another, or to the server. */
static inline bool
still_serves(ScanSite *self)
{
	Site *site = &self->base.site;

	if (self->fusion != NULL && unlikely(!fusion_prepare(self->fusion, site)))
	{
		give_way(self);
		return false;
	}
	if (unlikely(site_retires(site)))
		node_unhook(&self->base);
	return !site->declined;
}

/* A row is evaluated only when the server would have: the kernel stops at the first that goes up.
 */
static TupleTableSlot *
run_pages(PlanState *state)
{
	ScanState *node = (ScanState *) state;
	ScanSite *self = node_site(state);
	Frame *frame = &self->base.site.frame;
	TupleTableSlot *result = NULL;

	if (unlikely(!ScanDirectionIsForward(state->state->es_direction)))
	{
		self->on_page = false;
		return self->base.original(state);
	}
	while (result == NULL)
	{
		int status;

		CHECK_FOR_INTERRUPTS();
		if (unlikely(!still_serves(self)))
			return state->ExecProcNodeReal(state);
		reset_row_memory(node);
		if (!find_row(self, node))
			return end_of_rows(node);
		self->stored_row = self->output_row = -1;
		self->counted_rows = frame->page.row;
		status = run_kernel(self, node);
		if (status == KERNEL_REJECTED)
			continue;
		store_row(node, &frame->page.rows, frame->page.row);
		if (unlikely(status != KERNEL_DONE))
			result = finish_row(self, node, status);
		else if (frame->result == NULL)
			result = node->ss_ScanTupleSlot;
		else
			result = mark_projected(frame->result);
	}
	return result;
}

/* With no qual and no projection there is nothing to compile. */
static TupleTableSlot *
run_bare(PlanState *state)
{
	ScanState *node = (ScanState *) state;
	ScanSite *self = node_site(state);
	PageScan *page = &self->base.site.frame.page;

	if (unlikely(!ScanDirectionIsForward(state->state->es_direction)))
	{
		self->on_page = false;
		return self->base.original(state);
	}
	CHECK_FOR_INTERRUPTS();
	if (!find_row(self, node))
		return NULL;
	heap_scan(node)->rs_cindex = page->row;
	self->base.site.rows++;
	count_heap_rows(node->ss_currentRelation, 1);
	store_row(node, &page->rows, page->row);
	return node->ss_ScanTupleSlot;
}

/* The server's own loop would not come back here while a selective qual was rejecting rows. */
static TupleTableSlot *
run_cold(PlanState *state)
{
	ScanState *node = (ScanState *) state;
	ScanSite *self = node_site(state);
	Site *site = &self->base.site;

	if (!ScanDirectionIsForward(state->state->es_direction))
		return self->base.original(state);
	while (!site_count_cold(site, 1))
	{
		CHECK_FOR_INTERRUPTS();
		reset_row_memory(node);
		if (!fetch_by_server(node))
			return end_of_rows(node);
		if (!passes_by_server(node))
			continue;
		/* Rows that our kernel will take must not make the Agg compile one of its own. */
		if (self->fusion != NULL && self->fusion->agg->numtrans > 0)
			expression_discount(self->fusion->agg->phase->evaltrans);
		return output_row(node);
	}
	if (!site->declined)
		ExecSetExecProcNode(state, run_pages);
	else if (node_site(state) == self)
		node_unhook(&self->base);
	return state->ExecProcNodeReal(state);
}

static void
hook_scan(Execution *execution, PlanState *node, Probe *probe, Fusion *fusion)
{
	ScanSite *self =
		site_create(execution, node, fusion != NULL ? &fused_site : &scan_site, sizeof(ScanSite));
	bool bare = fusion == NULL && probe == NULL && node->qual == NULL && node->ps_ProjInfo == NULL;

	self->base.site.steps = expression_steps(node->qual);
	if (node->ps_ProjInfo != NULL)
		self->base.site.steps += expression_steps(&node->ps_ProjInfo->pi_state);
	if (fusion != NULL)
		self->base.site.steps += expression_steps(fusion->agg->phase->evaltrans);
	self->fusion = fusion;
	self->probe = probe;
	node->ps_ExprContext->ecxt_scantuple = ((ScanState *) node)->ss_ScanTupleSlot;
	if (bare)
		site_use_library(&self->base.site);
	node_hook(&self->base, bare ? run_bare : run_cold);
}

static bool
attach(Execution *execution, PlanState *node, Probe *probe, Fusion *fusion)
{
	const char *reason = NULL;

	if (!IsA(node, SeqScanState))
		return false;
	if (node_site(node) != NULL)
		return true;
	if (!settings.enable_batching)
		reason = "specjit.enable_batching is off";
	else if (((ScanState *) node)->ss_currentRelation->rd_tableam != GetHeapamTableAmRoutine())
		reason = "the table is not a heap";
	else if (!IsMVCCSnapshot(node->state->es_snapshot))
		reason = "the snapshot is not an ordinary one";
	if (reason == NULL)
		hook_scan(execution, node, probe, fusion);
	else if (fusion == NULL && probe == NULL)
		site_skip(execution, node, &scan_site, reason);
	return reason == NULL;
}

bool
scan_attach(Execution *execution, PlanState *node, Fusion *fusion)
{
	return attach(execution, node, NULL, fusion);
}

void
scan_attach_under_join(Execution *execution, PlanState *node)
{
	if (IsA(node, HashJoinState) && IsA(outerPlanState(node), SeqScanState) &&
		settings.enable_joins && join_can_be_probed_by_scan((HashJoinState *) node))
		attach(execution, outerPlanState(node), probe_begin(execution, node), NULL);
}
