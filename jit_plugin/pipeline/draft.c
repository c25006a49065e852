/*
 * Lowering a pipeline: its source, each of its parts, and then its ending.  If one fails, the
 * pipeline gives way to one that ends before that part, and the plan is cut again from there.
 */
#include "draft.h"

#include "run.h"

void
draft_add(Draft *draft, const SpecNode *statement)
{
	if (statement != NULL)
		draft->statements = lappend(draft->statements, (void *) statement);
}

void
draft_add_all(Draft *draft, List *statements)
{
	draft->statements = list_concat(draft->statements, statements);
}

void
draft_split(Draft *draft, const char *reason)
{
	draft->lowering.splits |= draft->lowering.reason == NULL;
	if (draft->lowering.reason == NULL)
		draft->lowering.reason = reason;
}

const Row *
draft_take_row(Draft *draft)
{
	bool had_failed = draft->lowering.reason != NULL;

	draft_add_all(draft, row_compute(&draft->lowering, draft->row));
	draft->lowering.splits |= !had_failed && draft->lowering.reason != NULL;
	return draft->row;
}

const SpecNode *
draft_expect_flag(Draft *draft, const bool *flag)
{
	return NODE(OP_EXPECT, NULL, LEAF(OP_flag, bind_pointer(&draft->lowering, flag)));
}

int
draft_tally(Draft *draft, List **statements)
{
	if (draft->pipeline->ntallies >= SPEC_MAX_TALLIES)
		draft_split(draft, TOO_LARGE);
	*statements = lappend(*statements, LEAF(OP_TALLY, draft->pipeline->ntallies));
	return draft->pipeline->ntallies++;
}

void
draft_count(Draft *draft, double *target, int more, int less)
{
	Count *count;

	if (target == NULL || more == less)
		return;
	count = palloc(sizeof(Count));
	*count = (Count) {target, more, less};
	draft->pipeline->counts = lappend(draft->pipeline->counts, count);
}

int
draft_filter(Draft *draft, ExprState *filter)
{
	int before = draft->tally;

	if (filter == NULL)
		return before;
	lowering_add_original(&draft->lowering, filter);
	draft_add_all(draft, lower_requirements(&draft->lowering, (List *) filter->expr));
	draft->tally = draft_tally(draft, &draft->statements);
	return before;
}

const SpecNode *
draft_form(Draft *draft, struct Formed *formed)
{
	Lowering *lowering = &draft->lowering;

	if (draft->is_stored)
		return NODE(OP_EVALUATE, NULL, LEAF(OP_form_as_stored, bind_pointer(lowering, formed)));
	enter_scope_above(lowering, draft->row);
	return lower_form(lowering, ExecGetResultType((PlanState *) draft->node), formed);
}

/* A replay, or an argument that the interpreter evaluates, would compute such a column afresh. */
void
draft_guard_settings(Draft *draft, const AggState *agg, const SpecNode *aggregate)
{
	for (int i = draft->passed; i < list_length(draft->statements); i++)
	{
		if ((((const SpecNode *) list_nth(draft->statements, i))->traits & SPEC_READS_SETTING) &&
			aggregate_runs_users_code(agg, aggregate))
			draft_split(draft, "a column may read a setting that an aggregate could change");
	}
}

static void
lower_source(Draft *draft, Source *source)
{
	Pipeline *pipeline = draft->pipeline;

	draft->row = row_of_input(SLOT_SCAN);
	draft->node = source->hook.node;
	source->kind->lower(draft, source);
	draft->source_row = draft->row;
	draft_add(draft, LEAF(OP_PASSED, 0));
	draft->passed = list_length(draft->statements);
	if (pipeline->nlinks > 0)
		draft->tally = pipeline->passed_tally = draft_tally(draft, &draft->statements);
}

static void
add_forced_failure(Draft *draft)
{
	int64 *interval_and_count;

	if (settings.debug_hand_back_interval == 0)
		return;
	interval_and_count = palloc0(2 * sizeof(int64));
	interval_and_count[0] = settings.debug_hand_back_interval;
	draft_add(draft,
			  NODE(OP_EVALUATE, NULL,
				   LEAF(OP_fail_at_intervals, bind_pointer(&draft->lowering, interval_and_count))));
}

/* Only the sink, which a row never comes back from, may make an opaque call. */
static void
lower_link(Draft *draft, Link *link)
{
	const PartKind *kind = link->part->kind;
	int first = list_length(draft->statements);
	int size = 0;

	link->tally = draft->tally;
	if (kind->role == ROLE_SINK)
		add_forced_failure(draft);
	kind->lower(draft, link);
	if (kind->role == ROLE_SINK)
		draft_add(draft, LEAF(OP_CONSUME, false));
	else if (!link->partial)
		DRAFT_COUNT(draft, link->part->node, tuplecount, draft->tally, NO_TALLY);
	draft->node = link->part->node;
	for (int i = 0; i < list_length(draft->statements); i++)
	{
		const SpecNode *statement = list_nth(draft->statements, i);

		size += statement->size;
		if (i >= first && kind->role != ROLE_SINK && (statement->traits & SPEC_OPAQUE) &&
			draft->lowering.reason == NULL)
			draft->lowering.reason = "a filter calls a function that must not be called twice";
	}
	if (size > SPEC_MAX_NODES)
		draft_split(draft, TOO_LARGE);
}

/* Returns the link that failed, or -1 for the source.  The ending counts as part of the last. */
static int
lower_parts(Draft *draft)
{
	Pipeline *pipeline = draft->pipeline;

	lower_source(draft, pipeline->first_source);
	for (int i = 0; i < pipeline->nlinks; i++)
	{
		if (draft->lowering.reason != NULL)
			return i - 1;
		lower_link(draft, &pipeline->links[i]);
	}
	if (pipeline->ending != ENDS_IN_SINK && draft->lowering.reason == NULL)
	{
		add_forced_failure(draft);
		lower_emit(draft);
	}
	return pipeline->nlinks - 1;
}

static void
cut_again(Pipeline *pipeline, int failed, bool splits)
{
	Source *source = pipeline->first_source;
	Link *link = &pipeline->links[failed];

	if (link->partial || pipeline->ending == ENDS_AT_SOURCE)
	{
		pipeline_give_way(pipeline, 0, false);
		return;
	}
	pipeline_give_way(pipeline, failed, !splits);
	if (splits && failed > 0)
		resume_above(link[-1].part);
	else if (splits && source->kind->filters)
		resume_from(source->execution, source->hook.node, link->part);
	else
		resume_above(link->part);
}

/* Is there costly work between the source's filter and a place where a row can be sent up? */
static bool
works_early(const Draft *draft)
{
	bool works = false;

	for (int i = draft->passed; i < list_length(draft->statements); i++)
	{
		const SpecNode *statement = list_nth(draft->statements, i);

		if (works && (statement->op == OP_EXPECT || statement->op == OP_QUOTA))
			return true;
		works |= (statement->traits & SPEC_COSTLY) != 0;
		if (works && statement->op == OP_FIND_GROUP && !spec_immediate(statement, IMM_MAKES))
			return true;
	}
	return false;
}

static void
equip(Pipeline *pipeline, Frame *frame)
{
	pipeline->memory = frame->econtext->ecxt_per_tuple_memory;
	frame->tallies = palloc0(pipeline->ntallies * sizeof(int64));
	if (pipeline->nlinks == 0 && pipeline->site.node->qual == NULL)
		return;
	if (pipeline->site.node->instrument != NULL)
		pipeline->counted = palloc0(pipeline->ntallies * sizeof(int64));
	if (pipeline->ending == ENDS_AT_JOIN && pipeline->first_source->kind->counts)
		emit_hook(last_link(pipeline)->part);
	if (pipeline->ending == ENDS_IN_SINK && pipeline->repeats)
		skip_hook(last_link(pipeline)->part, last_link(pipeline)[-1].part->node);
}

Lowered
pipeline_lower(Site *site)
{
	Pipeline *pipeline = (Pipeline *) site;
	Draft draft = {.lowering = {.node = site->node}, .pipeline = pipeline, .ninputs = SLOT_COUNT};
	Lowered lowered;
	int failed;

	pipeline->ntallies = FIRST_FREE_TALLY;
	draft.lowering.subplans = list_copy(site->node->subPlan);
	for (int i = 0; i < pipeline->nlinks; i++)
	{
		const PlanState *node = pipeline->links[i].part->node;

		if (node != NULL && node != site->node)
			draft.lowering.subplans = list_concat(draft.lowering.subplans, node->subPlan);
	}
	draft.lowering.frame.econtext = CreateExprContext(site->execution->estate);
	failed = lower_parts(&draft);
	draft.lowering.splits |= draft.lowering.reason == NULL;
	lowered = lowering_assemble(
		&draft.lowering,
		pipeline->ending == ENDS_AT_SOURCE ? KIND_SCAN : last_link(pipeline)->part->kind->kernel,
		draft.statements);
	if (lowered.spec != NULL)
	{
		site->works_early = works_early(&draft);
		equip(pipeline, &lowered.frame);
		return lowered;
	}
	pipeline->failed_link = failed;
	if (failed >= 0)
		cut_again(pipeline, failed, draft.lowering.splits);
	/* specjit.ir() runs nothing, and lists what would take the pipeline's place. */
	if (site->execution->estate->es_top_eflags & EXEC_FLAG_EXPLAIN_ONLY)
		(void) source_move_on(pipeline->first_source);
	return lowered;
}
