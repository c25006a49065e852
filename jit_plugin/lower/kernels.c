/* Whole kernels, from their statements. */
#include "internal.h"

#include "utils/lsyscache.h"

#include "ir_templates/operators/distinct.h"
#include "ir_templates/operators/join.h"
#include "jit_plugin/base/counters.h"

/* The interpreter's steps tell at once what lowering would take a while to find out. */
static void
add_original(Lowering *lowering, ExprState *original)
{
	if (original == NULL)
		return;
	lowering->originals = lappend(lowering->originals, original);
	if (original->steps_len > SPEC_MAX_NODES)
		lowering->reason = TOO_LARGE;
}

static Lowering
begin(PlanState *node, ExprState *original, ExprContext *econtext, AggState *agg)
{
	Lowering lowering = {.node = node};

	lowering.frame.econtext = econtext;
	lowering.frame.agg = agg;
	inputs_find_slots(&lowering);
	add_original(&lowering, original);
	return lowering;
}

static Lowered
assemble(Lowering *lowering, SpecKind kind, List *statements)
{
	Lowered result = {.reason = lowering->reason};
	const SpecNode *spec;
	SpecError error;

	if (result.reason != NULL)
		return result;
	spec = node_of_list(OP_KERNEL, IMMEDIATES(kind),
						list_concat(inputs_describe(lowering), statements));
	if (lowering->reason != NULL)
		result.reason = lowering->reason;
	else if (spec->size > SPEC_MAX_NODES || spec->depth > SPEC_MAX_DEPTH)
		result.reason = TOO_LARGE;
	else if (!spec_check(spec, &error))
	{
		/* The query is still answered, by the interpreter, but the fault is ours. */
		result.reason =
			psprintf("internal error: lowering made an invalid spec: %s", error.message);
		counter_add(COUNT_FAILURES, 1);
		report_failure(result.reason);
	}
	else
	{
		subtrees_prepare(lowering);
		result.spec = spec;
	}
	result.frame = lowering->frame;
	result.frame.bindings = lowering->bindings;
	return result;
}

static bool
deforms(const SpecNode *kernel)
{
	for (int i = 0; i < kernel->nchildren; i++)
	{
		if (kernel->children[i]->op == OP_INPUT && kernel->children[i]->nchildren > 0)
			return true;
	}
	return false;
}

/* "tree" is all that the interpreter will evaluate if the statements cannot be compiled. */
static Lowered
finish(Lowering *lowering, SpecKind kind, List *statements, Node *tree)
{
	Lowered result = assemble(lowering, kind, statements);
	Lowering fallback = {.node = lowering->node, .frame = lowering->frame};
	Lowered deforming;

	if (result.spec != NULL)
		return result;
	memcpy(fallback.slots, lowering->slots, sizeof(fallback.slots));
	inputs_note_interpreted(&fallback, tree);
	deforming = assemble(&fallback, KIND_DEFORM, NIL);
	deforming.reason = result.reason;
	return deforming.spec != NULL && deforms(deforming.spec) ? deforming : result;
}

/* A kernel that only passed its terms to the interpreter would be slower than the interpreter. */
static void
require_some_work(Lowering *lowering, const Term *terms, int count)
{
	for (int i = 0; i < count; i++)
	{
		if (terms[i].node->op != OP_interpret)
			return;
	}
	if (lowering->reason == NULL)
		lowering->reason = "no part of the expression has a template";
}

static bool
only_copies(const Term *terms, int count)
{
	for (int i = 0; i < count; i++)
	{
		if (terms[i].node->nchildren > 0)
			return false;
	}
	return true;
}

static List *
requirements(Lowering *lowering, const Term *terms, int count)
{
	List *statements = NIL;

	for (int i = 0; i < count && lowering->reason == NULL; i++)
		statements = lappend(statements, NODE(OP_REQUIRE, NULL, as(lowering, terms[i], SPEC_BOOL)));
	return statements;
}

static List *
assignments(Lowering *lowering, const Term *terms, const List *targets)
{
	List *statements = NIL;

	for (int i = 0; i < list_length(targets) && lowering->reason == NULL; i++)
	{
		const TargetEntry *target = list_nth(targets, i);

		/* A read-write expanded object must not reach a slot, which many may read. */
		bool read_only = !IsA(target->expr, Var) && terms[i].node->type == SPEC_DATUM &&
						 get_typlen(terms[i].type) == -1;

		statements = lappend(statements, NODE(OP_ASSIGN, IMMEDIATES(target->resno, read_only),
											  as(lowering, terms[i], SPEC_DATUM)));
	}
	return statements;
}

Lowered
lower_qual(PlanState *node, ExprState *qual)
{
	Lowering lowering = begin(node, qual, node->ps_ExprContext, NULL);
	List *clauses = (List *) qual->expr;
	const Term *terms = lower_exprs(&lowering, clauses);

	require_some_work(&lowering, terms, list_length(clauses));
	return finish(&lowering, KIND_QUAL, requirements(&lowering, terms, list_length(clauses)),
				  (Node *) clauses);
}

Lowered
lower_projection(PlanState *node)
{
	ExprState *original = &node->ps_ProjInfo->pi_state;
	Lowering lowering = begin(node, original, node->ps_ProjInfo->pi_exprContext, NULL);
	List *targets = (List *) original->expr;
	const Term *terms = lower_exprs(&lowering, target_exprs(targets));
	Lowered result;

	require_some_work(&lowering, terms, list_length(targets));
	lowering.frame.result = original->resultslot;
	result = finish(&lowering, KIND_PROJECTION, assignments(&lowering, terms, targets),
					(Node *) targets);
	if (result.spec != NULL && only_copies(terms, list_length(targets)) && !deforms(result.spec))
		return (Lowered) {.reason = "the projection only copies values"};
	return result;
}

static Lowered
lower_pages(ScanState *scan, AggState *agg, JoinFilter *filter)
{
	PlanState *node = &scan->ps;
	Lowering lowering = begin(node, node->qual, node->ps_ExprContext, agg);
	List *clauses = node->qual != NULL ? (List *) node->qual->expr : NIL;
	List *targets = NIL;
	List *statements;
	const Term *terms;

	lowering.by_page = true;
	lowering.frame.page.node = scan;
	lowering.outer_targets = node->plan->targetlist;
	if (agg != NULL)
		add_original(&lowering, agg->phase->evaltrans);
	else if (node->ps_ProjInfo != NULL)
	{
		add_original(&lowering, &node->ps_ProjInfo->pi_state);
		lowering.frame.result = node->ps_ProjInfo->pi_state.resultslot;
		targets = (List *) node->ps_ProjInfo->pi_state.expr;
	}

	/* Together, since a target must not hand the row back after a clause's opaque call. */
	terms = lower_exprs(&lowering, list_concat_copy(clauses, target_exprs(targets)));
	statements = requirements(&lowering, terms, list_length(clauses));
	if (filter != NULL && lowering.reason == NULL)
		statements = list_concat(statements, lower_probe(&lowering, filter));
	if (agg != NULL)
		statements = lappend(statements, (void *) lower_aggregate(&lowering, agg));
	else
		statements =
			list_concat(statements, assignments(&lowering, terms + list_length(clauses), targets));
	return assemble(&lowering, agg != NULL ? KIND_AGGREGATE : KIND_SCAN, statements);
}

Lowered
lower_scan(ScanState *scan, AggState *agg)
{
	return lower_pages(scan, agg, NULL);
}

Lowered
lower_probing_scan(ScanState *scan, JoinFilter *filter)
{
	return lower_pages(scan, NULL, filter);
}

/* The kernel would project matches that a qual then rejects, and it has no way to hand one back. */
bool
join_kernel_projects(const HashJoinState *join)
{
	ListCell *cell;

	foreach(cell, join->js.ps.plan->targetlist)
	{
		const Expr *target = lfirst_node(TargetEntry, cell)->expr;

		if (!IsA(target, Var) || ((const Var *) target)->varattno <= 0)
			return false;
	}
	return join->js.joinqual == NULL && join->js.ps.qual == NULL;
}

Lowered
lower_join(HashJoinState *join)
{
	PlanState *node = &join->js.ps;
	Lowering lowering = begin(node, NULL, node->ps_ExprContext, NULL);
	List *statements = list_make1((void *) lower_match(&lowering, join));
	List *targets = node->plan->targetlist;

	if (join_kernel_projects(join))
	{
		lowering.frame.result = node->ps_ProjInfo->pi_state.resultslot;
		statements = list_concat(
			statements,
			assignments(&lowering, lower_exprs(&lowering, target_exprs(targets)), targets));
	}
	return assemble(&lowering, KIND_JOIN, statements);
}

Lowered
lower_build(HashJoinState *join, struct Formed *formed)
{
	PlanState *node = innerPlanState(join);
	Lowering lowering = begin(node, NULL, node->ps_ExprContext, NULL);
	const SpecNode *hash = lower_inner_hash(&lowering, join, formed);
	const SpecNode *form = lower_form(&lowering, ExecGetResultType(outer_node(node)), formed);

	return assemble(&lowering, KIND_BUILD, list_make2((void *) hash, (void *) form));
}

Lowered
lower_forming(PlanState *node, struct Formed *formed)
{
	Lowering lowering = begin(node, NULL, CreateExprContext(node->state), NULL);
	const SpecNode *form = lower_form(&lowering, ExecGetResultType(outer_node(node)), formed);

	return assemble(&lowering, KIND_FORM, list_make1((void *) form));
}

Lowered
lower_tuple_order(SortState *sort, struct Comparison *comparison)
{
	TupleTableSlot *slot = sort->ss.ps.ps_ResultTupleSlot;
	Lowering lowering = {.node = &sort->ss.ps,
						 .by_tuple = true,
						 .slots = {[SLOT_OUTER] = slot, [SLOT_INNER] = slot}};
	const Sort *plan = (const Sort *) sort->ss.ps.plan;

	return assemble(&lowering, KIND_COMPARE,
					lower_sort_keys(&lowering, plan, slot->tts_tupleDescriptor, comparison));
}

Lowered
lower_grouping(AggState *agg)
{
	Lowering lowering = begin(&agg->ss.ps, agg->phase->evaltrans, agg->tmpcontext, agg);

	lowering.finds_groups = true;
	return assemble(&lowering, KIND_AGGREGATE,
					list_make1((void *) lower_aggregate(&lowering, agg)));
}

Lowered
lower_transitions(AggState *agg, ExprState *transitions, bool spilled)
{
	Lowering lowering = begin(&agg->ss.ps, transitions, agg->tmpcontext, agg);
	const SpecNode *statement;

	if (spilled)
		lowering.slots[SLOT_OUTER] = agg->hash_spill_rslot;
	statement = lower_aggregate(&lowering, agg);
	return finish(&lowering, KIND_TRANSITION, list_make1((void *) statement),
				  (Node *) aggregate_inputs(agg));
}

Lowered
lower_before_sort(AggState *agg, PlanState *input, ExprContext *econtext, EarlyMemory *early)
{
	Lowering lowering = begin(&agg->ss.ps, NULL, econtext, agg);

	lowering.early = early;
	lowering.slots[SLOT_OUTER] = output_slot(input);
	lowering.frame.aggcontext = &early->context;
	return assemble(&lowering, KIND_PRESORT, lower_early_aggregate(&lowering, agg));
}

Lowered
lower_copy(PlanState *node, ExprContext *econtext, const List *attnos, struct Column *columns,
		   bool binary, struct Output *output)
{
	Lowering lowering = {.node = node, .frame = {.econtext = econtext, .output = output}};

	lowering.slots[SLOT_OUTER] = output_slot(node);
	return assemble(&lowering, KIND_COPY, lower_fields(&lowering, attnos, columns, binary));
}
