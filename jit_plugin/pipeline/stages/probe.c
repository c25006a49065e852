/*
 * A hash join as a stage.  The kernel computes the server's own hash and walks the server's own
 * table, so rows come in the server's order and either can take any row.  The server builds the
 * table, loads later batches, and returns unmatched inner rows.
 */
#include "postgres.h"

#include "executor/nodeHash.h"
#include "optimizer/cost.h"

#include "jit_plugin/pipeline/draft.h"
#include "jit_plugin/pipeline/run.h"
#include "sieve.h"

typedef struct ProbeStage
{
	Part part;
	Probe probe;
	bool reads_batches; /* a pipeline has been started on its later batches */

	/* The sieve goes with the table's memory. */
	int64 offered_before; /* rows that had reached the stage when the table was new; or -1 */
	bool sieve_was_made;
	const uint64 *sieve_words; /* while it pays */
	MemoryContextCallback on_destroy;
} ProbeStage;

static Part *
match(Execution *execution, PlanState *node, const Part *parent)
{
	ProbeStage *self;

	if (!IsA(node, HashJoinState))
		return NULL;
	if (!settings.enable_joins)
	{
		site_skip(execution, node, &probe_stage.site, "specjit.enable_joins is off");
		return NULL;
	}
	self = part_create(execution, node, &probe_stage, sizeof(ProbeStage));
	self->probe.join = (HashJoinState *) node;
	self->probe.ahead.prefetch = probe_prefetch;
	self->offered_before = -1;
	return &self->part;
}

/* Before the table is built, by the estimate that it will start from. */
static bool
has_batches(const HashJoinState *join)
{
	const HashState *node = (const HashState *) innerPlanState(join);
	const Hash *plan = (const Hash *) node->ps.plan;
	const ParallelHashJoinState *shared = node->parallel_state;
	size_t allowed;
	int buckets;
	int batches;
	int skewed;

	if (join->hj_HashTable != NULL)
		return join->hj_HashTable->nbatch > 1;
	ExecChooseHashTableSize(
		plan->plan.parallel_aware ? plan->rows_total : outerPlan(plan)->plan_rows,
		outerPlan(plan)->plan_width, OidIsValid(plan->skewTable), plan->plan.parallel_aware,
		shared != NULL ? shared->nparticipants - 1 : max_parallel_workers_per_gather, &allowed,
		&buckets, &batches, &skewed);
	return batches > 1;
}

/* Could the statement raise an error, or have an effect, on a row that was dropped before it? */
static bool
must_see_every_row(const SpecNode *statement)
{
	if (statement->op == OP_DEFER || statement->op == OP_LOOK_AHEAD)
		return false;
	return (statement->traits & (SPEC_FALLIBLE | SPEC_RAISES)) || statement->op == OP_QUOTA ||
		   spec_contains(statement, OP_raise_flag) || spec_contains(statement, OP_match_mark) ||
		   spec_contains(statement, OP_note_outer_row);
}

/*
 * A sieve goes before as many of the joins below as it can.  Their counts in EXPLAIN then lack the
 * rows that it drops.  Returns false if it has passed none.
 */
static bool
hoist_sieve(Draft *draft, const SpecNode *sieve)
{
	uint32 inputs = spec_inputs_read(sieve);
	int place = -1;

	for (int i = list_length(draft->statements) - 1; i >= draft->passed; i--)
	{
		const SpecNode *statement = list_nth(draft->statements, i);

		if (must_see_every_row(statement) ||
			(statement->op == OP_PROBE && (inputs >> spec_immediate(statement, IMM_SLOT) & 1)))
			break;
		if (statement->op == OP_PROBE || statement->op == OP_DEFER)
			place = i;
	}
	if (place >= 0)
		draft->statements = list_insert_nth(draft->statements, place, (void *) sieve);
	return place >= 0;
}

/* Whatever comes before the table is touched.  A rescan's first step depends on the rows seen. */
static void
lower_approach(Draft *draft, Link *link, const SpecNode *hash, int binding)
{
	ProbeStage *self = (ProbeStage *) link->part;
	const SpecNode *look_ahead = lower_look_ahead(&draft->lowering, hash, &self->probe.ahead);
	const SpecNode *sieve = NULL;

	if (draft->hash == NULL && !returns_unmatched_outer(self->probe.join) &&
		spec_may_run_early(hash))
		sieve = NODE(OP_SIEVE, IMMEDIATES(binding), hash);
	link->sieves = sieve != NULL;
	link->hoists = sieve != NULL && !self->part.may_be_rescanned && hoist_sieve(draft, sieve);
	draft_add(draft, look_ahead);
	if (link->partial && !link->sieves && !join_is_right_semi(self->probe.join->js.jointype))
	{
		if (look_ahead == NULL)
			draft_split(draft, "no row can be dropped before the join");
		return;
	}
	draft_add(draft, draft_expect_flag(draft, &link->ready));
	if (self->part.may_be_rescanned)
		draft_add(draft,
				  NODE(OP_EVALUATE, NULL, NODE(OP_note_outer_row, IMMEDIATES(binding), hash)));
	else if (!link->partial || (hash->traits & (SPEC_FALLIBLE | SPEC_RAISES)))
		draft_add(draft, NODE(OP_EVALUATE, NULL, hash));
	draft_add(draft, link->hoists ? NULL : sieve);
}

/* Filing a row cannot be undone, so the row must not be one of several that may yet be replayed. */
static void
lower_defer(Draft *draft, Link *link, const SpecNode *hash, int binding)
{
	Probe *probe = &((ProbeStage *) link->part)->probe;

	if (draft->pipeline->repeats)
		draft_split(draft, "it has several batches, above a join with several matches");
	if (probe->deferred.buffer == NULL)
		probe->deferred.buffer = palloc(sizeof(FormBuffer));
	link->defers = true;
	draft_add(draft,
			  NODE(OP_DEFER, IMMEDIATES(binding), hash, draft_form(draft, &probe->deferred)));
}

/* Makes the inner row a new input, and the join's targets the draft's row. */
static int
add_inner_row(Draft *draft, Probe *probe)
{
	Lowering *lowering = &draft->lowering;
	int input = draft->ninputs;

	if (input == SPEC_MAX_INPUTS - 1)
		draft_split(draft, "the pipeline has too many joins");
	else
		draft->ninputs++;
	if (!(lowering->node->state->es_jit_flags & PGJIT_DEFORM) && lowering->reason == NULL)
		lowering->reason = CANNOT_DEFORM;
	lowering->slots[input] = probe->join->hj_HashTupleSlot;
	lowering->matches[input] = &probe->match;
	draft->row = row_of_targets(probe->join->js.ps.plan->targetlist, SLOT_OUTER, draft->row,
								row_of_input(input));
	draft->is_stored = false;
	enter_scope(lowering, draft->row->reads);
	return input;
}

/* The outer side of each clause is the key that has just been hashed, and is not computed again. */
static List *
lower_clauses(Lowering *lowering, const HashJoin *plan, Term *keys)
{
	List *tests;

	for (int i = 0; keys != NULL && i < list_length(plan->hashclauses); i++)
	{
		keys[i].expr = linitial(list_nth_node(OpExpr, plan->hashclauses, i)->args);
		if (equal(keys[i].expr, list_nth(plan->hashkeys, i)) &&
			!(keys[i].node->traits & SPEC_READS_SETTING) &&
			!spec_contains(keys[i].node, OP_subplan_has_rows))
			lowering->known = lappend(lowering->known, &keys[i]);
	}
	tests = lower_requirements(lowering, plan->hashclauses);
	lowering->known = NIL;
	return tests;
}

static List *
lower_join_filter(Draft *draft, HashJoinState *join, List *tests)
{
	int candidates;

	if (join->js.joinqual == NULL)
		return tests;
	candidates = draft_tally(draft, &tests);
	tests =
		list_concat(tests, lower_requirements(&draft->lowering, (List *) join->js.joinqual->expr));
	DRAFT_COUNT(draft, &join->js.ps, nfiltered1, candidates, draft_tally(draft, &tests));
	return tests;
}

static SpecYields
yields_of(const HashJoinState *join)
{
	bool drops_matches = join->js.jointype == JOIN_ANTI || join_is_right_anti(join->js.jointype);

	return (drops_matches ? YIELDS_NEITHER : YIELDS_MATCHED) |
		   (returns_unmatched_outer(join) ? YIELDS_UNMATCHED : YIELDS_NEITHER);
}

static void
lower_matches(Draft *draft, Link *link, const SpecNode *hash, Term *keys, int binding)
{
	Probe *probe = &((ProbeStage *) link->part)->probe;
	HashJoinState *join = probe->join;
	bool takes_all = !join->js.single_match && join->js.jointype != JOIN_ANTI;
	int input = add_inner_row(draft, probe);
	List *tests = lower_clauses(&draft->lowering, (const HashJoin *) join->js.ps.plan, keys);
	int joined;

	tests = lower_join_filter(draft, join, tests);
	if (returns_unmatched_inner(join))
	{
		tests = lappend(tests, NODE(OP_EVALUATE, NULL, LEAF(OP_match_mark, binding)));
		resume_above(link->part);
	}
	draft_add(draft,
			  node_of_list(OP_PROBE,
						   IMMEDIATES(binding, input, takes_all ? MATCHES_ALL : MATCHES_FIRST,
									  yields_of(join)),
						   lcons((void *) hash, tests)));
	if (takes_all)
	{
		draft->pipeline->repeats = true;
		draft->last_matches = lappend(draft->last_matches, LEAF(OP_match_is_last, binding));
	}
	draft->tally = draft_tally(draft, &draft->statements);
	joined = draft_filter(draft, join->js.ps.qual);
	DRAFT_COUNT(draft, &join->js.ps, nfiltered2, joined, draft->tally);
}

/*
 * A right semijoin returns each inner row once, and marks it.  That could not be replayed, so the
 * kernel only drops the outer rows that have no unmarked match, which are most of them.
 */
static void
lower_unmarked(Draft *draft, Link *link, const SpecNode *hash, Term *keys, int binding)
{
	Probe *probe = &((ProbeStage *) link->part)->probe;
	int input = add_inner_row(draft, probe);
	List *tests = lower_clauses(&draft->lowering, (const HashJoin *) probe->join->js.ps.plan, keys);

	link->probes = true;
	tests = lappend(tests, NODE(OP_REQUIRE, NULL, LEAF(OP_match_is_unmarked, binding)));
	draft_add(draft,
			  node_of_list(OP_PROBE, IMMEDIATES(binding, input, MATCHES_FIRST, YIELDS_MATCHED),
						   lcons((void *) hash, tests)));
}

static void
lower(Draft *draft, Link *link)
{
	Lowering *lowering = &draft->lowering;
	HashJoinState *join = (HashJoinState *) link->part->node;
	const HashJoin *plan = (const HashJoin *) join->js.ps.plan;
	bool is_right_semi = join_is_right_semi(join->js.jointype);
	int binding = bind_pointer(lowering, &((ProbeStage *) link->part)->probe);
	const SpecNode *hash = draft->hash;
	Term *keys = NULL;

	enter_scope_above(lowering, draft_take_row(draft));
	if (is_right_semi && !link->partial && lowering->reason == NULL)
	{
		lowering->reason = "a right semijoin's matches are returned by the server";
		lowering->splits = draft->ninputs > SLOT_COUNT;
	}
	if (hash == NULL)
	{
		keys = lower_exprs(lowering, plan->hashkeys);
		hash = lower_join_hash(lowering, plan, keys, false, returns_unmatched_outer(join));
	}
	if (lowering->reason != NULL)
		return;
	lower_approach(draft, link, hash, binding);
	/* Only the server puts a row aside. */
	if (!JOIN_HASHES_NULL_KEYS && returns_unmatched_outer(join) && !link->partial)
		draft_add(draft,
				  NODE(OP_EXPECT, NULL, NODE(OP_bool_not, NULL, NODE(OP_IS_NULL, NULL, hash))));
	draft->hash = NULL;
	if (has_batches(join) && (!link->partial || is_right_semi))
		lower_defer(draft, link, hash, binding);
	if (!link->partial)
		lower_matches(draft, link, hash, keys, binding);
	else if (is_right_semi)
		lower_unmarked(draft, link, hash, keys, binding);
}

/* Until a join is seen or expected to have batches, its kernel has no code for them. */
static bool
accepts_batches(Pipeline *pipeline, Link *link)
{
	ProbeStage *self = (ProbeStage *) link->part;

	if (!link->partial && !self->reads_batches)
	{
		self->reads_batches = true;
		batches_attach(&self->part);
	}
	if (link->defers || (link->partial && !join_is_right_semi(self->probe.join->js.jointype)))
		return true;
	if (!pipeline->site.declined)
	{
		site_decline(&pipeline->site, NEEDS_BATCHES);
		pipeline_give_way(pipeline, pipeline->limit, pipeline->may_be_partial);
	}
	return false;
}

/* The join also asks for a row before it has a table, to see whether it needs one. */
static bool
ready(Pipeline *pipeline, Link *link)
{
	ProbeStage *self = (ProbeStage *) link->part;
	Probe *probe = &self->probe;
	HashJoinTable table = probe->join->hj_HashTable;
	bool is_partitioning = join_is_partitioning(probe->join);

	probe->sieve.words = NULL;
	if ((probe->join->hj_JoinState != JOIN_STATE_NEW_OUTER && !is_partitioning) ||
		(unlikely(table->nbatch > 1) && !accepts_batches(pipeline, link)))
	{
		probe->ahead.wanted = false;
		return false;
	}
	probe->buckets = (const uint64 *) table->buckets.unshared;
	probe->mask = table->nbuckets - 1;
	probe->area = table->parallel_state != NULL ? table->area : NULL;
	probe->has_skew = table->skewEnabled;
	probe->batch = is_partitioning ? -1 : table->curbatch;
	probe->batch_shift = table->log2_nbuckets;
	probe->batch_mask = table->nbatch - 1;
	probe->sieve.words = link->reachable ? self->sieve_words : NULL;
	return true;
}

static void
forget_sieve(void *argument)
{
	ProbeStage *self = argument;

	self->probe.sieve = (Sieve) {0};
	self->sieve_words = NULL;
	self->sieve_was_made = false;
	self->offered_before = -1;
}

/* A sieve is made once enough rows have come to repay it, and is given up if it drops too few. */
static void
review_sieve(ProbeStage *self, HashJoinTable table, int64 offered)
{
	Sieve *sieve = &self->probe.sieve;

	if (self->offered_before < 0)
	{
		self->offered_before = offered;
		self->on_destroy = (MemoryContextCallback) {.func = forget_sieve, .arg = self};
		MemoryContextRegisterResetCallback(table->hashCxt, &self->on_destroy);
	}
	if (sieve->tested >= SHARE_REVIEW_ROWS && sieve->dropped < sieve->tested / SIEVE_LEAST_SHARE)
		self->sieve_words = NULL;
	else if (!self->sieve_was_made &&
			 (double) (offered - self->offered_before) * SIEVE_COST_RATIO > table->totalTuples)
	{
		*sieve = sieve_create(table);
		self->sieve_words = sieve->words;
		self->sieve_was_made = true;
	}
}

/* How many of the rows in the link's tally get as far as the table. */
static double
share_unsieved(const ProbeStage *self, const Link *link)
{
	const Sieve *sieve = &self->probe.sieve;

	if (sieve->words == NULL || sieve->tested == 0 || link->hoists)
		return 1;
	return 1 - (double) sieve->dropped / (double) sieve->tested;
}

static void
review(Pipeline *pipeline, Link *link)
{
	ProbeStage *self = (ProbeStage *) link->part;
	HashJoinTable table = self->probe.join->hj_HashTable;

	if (!link->ready || self->probe.batch < 0 || !probes_rows_from_child(table))
		return;
	if (link->sieves)
		review_sieve(self, table, link_rows(pipeline, link));
	self->probe.sieve.words = link->reachable ? self->sieve_words : NULL;
	self->probe.ahead.wanted =
		table->totalTuples >= LOOK_AHEAD_ENTRIES &&
		link_is_busy(pipeline, link, LOOK_AHEAD_SHARE * share_unsieved(self, link)) &&
		table->nbatch <= LOOK_AHEAD_BATCHES;
}

static bool
would_ask(Part *part, const PlanState *child)
{
	HashJoinState *join = (HashJoinState *) part->node;

	return join_wants_outer_row(join) && probes_rows_from_child(join->hj_HashTable);
}

const PartKind probe_stage = {
	.name = "probe",
	.site = {"join", NULL, 2},
	.role = ROLE_JOIN,
	.kernel = KIND_JOIN,
	.match = match,
	.lower = lower,
	.ready = ready,
	.review = review,
	.would_ask = would_ask,
};
