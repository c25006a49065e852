/*
 * Where pipelines start and end.  At first each is as long as the plan allows.  One that cannot be
 * lowered, or that is retired, gives way to a shorter one, and another may start where that ends.
 */
#include "cut.h"

#include "jit_plugin/sites/expression.h"
#include "pipeline.h"

static const PartKind *const part_kinds[] = {
	&group_sink,  &aggregate_sink, &build_sink,	 &form_sink,	 &append_stage,
	&limit_stage, &loop_stage,	   &probe_stage, &through_stage,
};

/* Each says whether it has made the node a source. */
static bool (*const scan_kinds[])(Execution *execution, PlanState *node, Part *consumer) = {
	heap_attach,
	index_attach,
	bitmap_attach,
	material_attach,
};

/* By the weight of its heaviest part, less one. */
static const SiteType pipeline_types[] = {
	{"pipeline", pipeline_lower, 1},
	{"pipeline", pipeline_lower, 2},
	{"pipeline", pipeline_lower, 3},
	{"pipeline", pipeline_lower, 4},
};

void *
part_create(Execution *execution, PlanState *node, const PartKind *kind, size_t size)
{
	Part *part = palloc0(size);

	part->kind = kind;
	part->execution = execution;
	part->node = node;
	return part;
}

Part *
cut_consumer(Part *parent, const PlanState *child)
{
	if (parent != NULL && parent->for_inner != NULL && child == innerPlanState(parent->node))
		return parent->for_inner;
	return parent != NULL && parent->kind->reads_inner && child != innerPlanState(parent->node)
			   ? NULL
			   : parent;
}

Part *
cut_part(Execution *execution, PlanState *node, Part *consumer, bool may_be_rescanned)
{
	for (int i = 0; i < lengthof(part_kinds); i++)
	{
		Part *part = part_kinds[i]->match(execution, node, consumer);

		if (part == NULL)
			continue;
		part->parent = consumer;
		part->next = part->kind->role != ROLE_SINK ? consumer : NULL;
		part->may_be_rescanned = may_be_rescanned;
		return part;
	}
	return NULL;
}

void
cut_hook(Execution *execution, PlanState *node, Part *part, Part *consumer)
{
	for (int i = 0; i < lengthof(scan_kinds); i++)
	{
		if (scan_kinds[i](execution, node, consumer))
			return;
	}
	expression_attach(execution, node, part != NULL ? &part->covering : NULL);
	finish_attach(node, consumer);
	/* A Hash node returns no rows: its join takes the whole table. */
	if ((part == NULL || part->kind->role == ROLE_SINK) && !IsA(node, HashState))
		resume_from(execution, node, consumer);
}

bool
leads_to_work(const Part *part)
{
	while (part != NULL && part->kind->role == ROLE_PASS)
		part = part->next;
	return part != NULL;
}

/* One source on an Append serves all of its children. */
void
resume_from(Execution *execution, PlanState *node, Part *consumer)
{
	if (!leads_to_work(consumer))
		return;
	if (consumer->kind == &append_stage)
		resume_above(consumer);
	else if (!node_has_hook(node, RANK_ROWS))
		rows_attach(execution, node, consumer);
}

void
resume_above(Part *part)
{
	if (part->resumed)
		return;
	part->resumed = true;
	resume_from(part->execution, part->node, part->next);
}

/*
 * Returns how many parts the pipeline has.  A join's later batches are read inside the join, so
 * their rows can be returned from nowhere higher.
 */
static int
choose_ending(const Source *source, int limit, bool may_be_partial, Ending *ending)
{
	const Part *part = source->consumer;
	int joined = 0;
	int count = 0;

	for (; part != NULL && count < limit; part = part->next)
	{
		count++;
		if (part->kind->role == ROLE_SINK)
		{
			*ending = ENDS_IN_SINK;
			return count;
		}
		if (part->kind->role == ROLE_JOIN && (joined == 0 || source->kind->counts))
			joined = count;
	}
	*ending = joined > 0 ? ENDS_AT_JOIN : ENDS_AT_SOURCE;
	if (joined == 0 && may_be_partial && source->kind->counts && part != NULL &&
		part->kind->role == ROLE_JOIN)
		return count + 1;
	return joined;
}

static int
steps_of(const PlanState *node)
{
	if (IsA(node, AggState))
		return expression_steps(((const AggState *) node)->phase->evaltrans);
	return expression_steps(node->qual) +
		   (node->ps_ProjInfo != NULL ? expression_steps(&node->ps_ProjInfo->pi_state) : 0);
}

/* NULL if it would have nothing to do. */
static Pipeline *
pipeline_create(Source *source, int limit, bool may_be_partial)
{
	PlanState *node = source->hook.node;
	Ending ending;
	int nlinks = choose_ending(source, limit, may_be_partial, &ending);
	int weight = source->kind->weight;
	Part *part = source->consumer;
	Pipeline *pipeline;

	if (nlinks == 0 && !source->kind->filters)
		return NULL;
	for (int i = 0; i < nlinks; i++, part = part->next)
		weight = Max(weight, part->kind->site.weight);
	Assert(weight <= lengthof(pipeline_types));
	pipeline = site_create(source->execution, node, &pipeline_types[weight - 1],
						   sizeof(Pipeline) + nlinks * sizeof(Link));
	pipeline->site.report = pipeline_report;
	pipeline->site.is_anticipated = limit == INT_MAX && source->kind->counts;
	pipeline->first_source = source;
	pipeline->limit = limit;
	pipeline->may_be_partial = may_be_partial;
	pipeline->ending = ending;
	pipeline->nlinks = nlinks;
	pipeline->links = (Link *) (pipeline + 1);
	pipeline->failed_link = nlinks;
	pipeline->site.steps = source->kind->filters ? steps_of(node) : 0;
	pipeline->site.cover = nlinks > 0 ? &source->consumer->covering : NULL;
	part = source->consumer;
	for (int i = 0; i < nlinks; i++, part = part->next)
	{
		pipeline->links[i].part = part;
		pipeline->links[i].partial = ending == ENDS_AT_SOURCE && i == nlinks - 1;
		pipeline->site.steps += steps_of(part->node);
		if (IsA(part->node, HashJoinState) && part->node->plan->parallel_aware)
			pipeline->site.shared_hash = (const HashState *) innerPlanState(part->node);
	}
	pipeline->is_bare = nlinks == 0 && node->qual == NULL && node->ps_ProjInfo == NULL;
	if (pipeline->is_bare)
		site_use_library(&pipeline->site);
	return pipeline;
}

void *
source_create(Execution *execution, PlanState *node, const SourceKind *kind, Part *consumer,
			  size_t size)
{
	Source *source = MemoryContextAllocZero(execution->estate->es_query_cxt, size);

	source->kind = kind;
	source->execution = execution;
	source->consumer = consumer;
	node_hook(&source->hook, node, kind->rank, kind->run, source);
	return source;
}

void
source_join(Source *source, Pipeline *pipeline)
{
	MemoryContext caller = MemoryContextSwitchTo(source->execution->estate->es_query_cxt);

	source->pipeline = pipeline;
	source->report = palloc0(sizeof(SiteReport));
	source->report->node = source->inner_name != NULL ? source->consumer->node : source->hook.node;
	pipeline->reports = lappend(pipeline->reports, source->report);
	MemoryContextSwitchTo(caller);
}

void
source_start(Source *source)
{
	source_join(source, pipeline_create(source, INT_MAX, true));
}

/* The successor has earned what this one had, and looks for its kernel at its first row. */
void
pipeline_give_way(Pipeline *pipeline, int limit, bool may_be_partial)
{
	Pipeline *successor = pipeline_create(pipeline->first_source, limit, may_be_partial);

	pipeline->successor = successor;
	if (successor == NULL)
		return;
	successor->site.expected_rows = pipeline->site.expected_rows;
	successor->site.cold_rows = pipeline->site.cold_rows + pipeline->site.rows;
	successor->site.interval = successor->site.countdown = 1;
}
