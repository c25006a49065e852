#include "aggregate.h"

#include "jit_plugin/sites/expression.h"
#include "groups.h"
#include "jit_plugin/sites/node.h"

typedef struct AggregateSite
{
	NodeSite base;
	Feed feed;
	Fusion fusion;
} AggregateSite;

static Lowered
lower_aggregate_site(Site *site)
{
	return lower_grouping((AggState *) site->node);
}

static const SiteType aggregate_site = {"aggregate", lower_aggregate_site, 2};

/* False if the row is to go up. */
static inline bool
take_row(AggregateSite *self, TupleTableSlot *slot)
{
	int status = site_run_on_row(&self->base.site, slot);

	if (status == KERNEL_NEW_GROUP)
		self->fusion.has_miss = true;
	if (status < KERNEL_DONE)
		return false;
	if (unlikely(status != KERNEL_DONE))
		finish_transitions(&self->base.site.frame, self->base.site.frame.grouping.states, status);
	self->fusion.hits++;
	return true;
}

static TupleTableSlot *
run_feed(PlanState *feed)
{
	AggregateSite *self = node_site(feed);
	Site *site = &self->base.site;
	TupleTableSlot *slot;

	if (!site_is_ready(site))
	{
		if (!site->declined)
			expression_discount(self->fusion.agg->phase->evaltrans);
		return feed_next(feed);
	}
	if (!fusion_prepare(&self->fusion, site))
		return feed_next(feed);
	do
		slot = feed_next(feed);
	while (!TupIsNull(slot) && !site_retires(site) && take_row(self, slot));
	return slot;
}

static TupleTableSlot *
run_agg(PlanState *node)
{
	AggregateSite *self = node_site(node);

	if (likely(!self->base.site.declined))
		return feed_run(&self->feed, node, &self->base);
	node_unhook(&self->base);
	return self->base.original(node);
}

void
aggregate_attach(Execution *execution, PlanState *node)
{
	AggState *agg = (AggState *) node;
	AggregateSite *self;

	if (!IsA(node, AggState) ||
		(agg->aggstrategy != AGG_HASHED && agg->aggstrategy != AGG_SORTED) ||
		DO_AGGSPLIT_COMBINE(agg->aggsplit) || ((const Agg *) node->plan)->groupingSets != NIL)
		return;
	if (!settings.enable_batching)
	{
		site_skip(execution, node, &aggregate_site, "specjit.enable_batching is off");
		return;
	}
	self = site_create(execution, node, &aggregate_site, sizeof(AggregateSite));
	self->base.site.steps += expression_steps(agg->phase->evaltrans);
	self->fusion.agg = agg;
	feed_init(&self->feed, node, run_feed, self);
	node_hook(&self->base, run_agg);
}
