#include "sort.h"

#include "ir_templates/operators/form.h"
#include "ir_templates/operators/sort.h"
#include "ir_templates/server/sorting.h"
#include "node.h"

typedef struct CompareSite
{
	Site site;
	Comparison comparison;
} CompareSite;

typedef struct FormSite
{
	NodeSite base;
	Feed feed;
	CompareSite *compare; /* or NULL */
	Formed formed;
	TupleTableSlot *slot;
} FormSite;

static Lowered
lower_form_site(Site *site)
{
	return lower_forming(site->node, &((FormSite *) site)->formed);
}

static Lowered
lower_compare_site(Site *site)
{
	return lower_tuple_order((SortState *) site->node, &((CompareSite *) site)->comparison);
}

static const SiteType form_site = {"form", lower_form_site, 1};
static const SiteType compare_site = {"compare", lower_compare_site, 4};

static inline int
break_tie(TupleDesc descriptor, const void *a, const void *b)
{
	CompareSite *self = descriptor_attachment(descriptor);
	Frame *frame = &self->site.frame;

	Assert(self->site.function != NULL && self->comparison.keys != NULL);
	frame->outer_tuple = minimal_tuple_header(a);
	frame->inner_tuple = minimal_tuple_header(b);
	self->site.rows++;
	return self->site.function(frame) == KERNEL_DONE ? 0 : self->comparison.result;
}

DEFINE_SORT_COMPARISON(use_kernel, break_tie)

static TupleTableSlot *
form(FormSite *self, TupleTableSlot *slot)
{
	if (unlikely(self->slot == NULL))
	{
		MemoryContext caller =
			MemoryContextSwitchTo(self->base.site.execution->estate->es_query_cxt);

		self->slot = MakeTupleTableSlot(NULL, &TTSOpsMinimalTuple);
		self->formed.buffer = palloc(sizeof(FormBuffer));
		MemoryContextSwitchTo(caller);
	}
	if (site_run_on_row(&self->base.site, slot) != KERNEL_DONE)
		return slot;
	return store_minimal_tuple(self->formed.tuple, self->slot);
}

static TupleTableSlot *
run_feed(PlanState *feed)
{
	FormSite *self = node_attachment(feed);
	CompareSite *compare = self->compare;
	TupleTableSlot *slot = feed_next(feed);

	if (TupIsNull(slot))
		return slot;
	if (compare != NULL && compare->comparison.keys == NULL && site_is_ready(&compare->site))
		compare->comparison.keys = use_kernel((SortState *) compare->site.node);
	return TTS_IS_VIRTUAL(slot) && site_is_ready(&self->base.site) ? form(self, slot) : slot;
}

/* The Sort reads all of its input in one call, into a new sort. */
static TupleTableSlot *
run_sort(PlanState *node)
{
	FormSite *self = hook_owner(node, RANK_OWN);

	if (likely(((SortState *) node)->sort_Done))
		return self->base.hook.original(node);
	if (self->compare != NULL)
		self->compare->comparison.keys = NULL;
	return feed_run(&self->feed, node, &self->base.hook);
}

/* Why the server's comparison is as good as any, or cannot be replaced; or NULL. */
static const char *
keeps_comparison(const SortState *node)
{
	const Sort *plan = (const Sort *) node->ss.ps.plan;
	TupleDesc descriptor = ExecGetResultType(outerPlanState(node));

	if (plan->numCols == 1 && TupleDescAttr(descriptor, plan->sortColIdx[0] - 1)->attbyval)
		return "the only key is compared without reading the tuples";
	if (!SORT_COMPARISON_IS_PUBLIC)
		return "before PostgreSQL 16, a sort's comparison cannot be replaced";
	return NULL;
}

static CompareSite *
attach_comparison(Execution *execution, PlanState *node, Feed *feed)
{
	const char *reason = keeps_comparison((SortState *) node);
	CompareSite *self;

	if (reason != NULL)
	{
		site_skip(execution, node, &compare_site, reason);
		return NULL;
	}
	self = site_create(execution, node, &compare_site, sizeof(CompareSite));
	/* The sort passes a comparison only itself, and it takes its descriptor from the feed. */
	feed->ps_ResultTupleDesc = descriptor_with_attachment(feed->ps_ResultTupleDesc, self);
	return self;
}

void
sort_attach(Execution *execution, PlanState *node)
{
	FormSite *self;

	if (!IsA(node, SortState))
		return;
	if (!settings.enable_sorts || ((SortState *) node)->datumSort)
	{
		site_skip(execution, node, &form_site,
				  settings.enable_sorts ? "the sort holds values, not tuples"
										: "specjit.enable_sorts is off");
		return;
	}
	self = site_create(execution, node, &form_site, sizeof(FormSite));
	feed_init(&self->feed, node, run_feed, self);
	if (returns_stored_tuples(outerPlanState(node)))
		site_decline(&self->base.site, "the rows are already tuples");
	self->compare = attach_comparison(execution, node, &self->feed);
	node_hook(&self->base.hook, node, RANK_OWN, run_sort, self);
}
