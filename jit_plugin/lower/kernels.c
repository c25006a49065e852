/*
 * Whole kernels from their statements, and the kernels of the sites that are not pipelines.  Every
 * spec is checked here before it is used.  An expression that cannot be compiled may still get a
 * kernel that only deforms.
 */
#include "internal.h"

#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"

#include "facts.h"
#include "jit_plugin/base/counters.h"
#include "jit_plugin/base/failures.h"

/* The interpreter's steps tell at once what lowering would take a while to find out. */
void
lowering_add_original(Lowering *lowering, ExprState *original)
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
	Lowering lowering = {.node = node, .subplans = node->subPlan};

	lowering.frame.econtext = econtext;
	lowering.frame.agg = agg;
	inputs_find_slots(&lowering);
	lowering_add_original(&lowering, original);
	return lowering;
}

Lowered
lowering_assemble(Lowering *lowering, SpecKind kind, List *statements)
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
		result.calls = lowering->calls;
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
	Lowered result = lowering_assemble(lowering, kind, statements);
	Lowering fallback = {.node = lowering->node, .frame = lowering->frame};
	Lowered deforming;

	if (result.spec != NULL)
		return result;
	memcpy(fallback.slots, lowering->slots, sizeof(fallback.slots));
	inputs_note_interpreted(&fallback, tree);
	deforming = lowering_assemble(&fallback, KIND_DEFORM, NIL);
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

List *
lower_requirements(Lowering *lowering, List *clauses)
{
	return requirements(lowering, lower_exprs(lowering, clauses), list_length(clauses));
}

List *
lower_assignments(Lowering *lowering, const Term *terms, const List *targets)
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
	result = finish(&lowering, KIND_PROJECTION, lower_assignments(&lowering, terms, targets),
					(Node *) targets);
	if (result.spec != NULL && only_copies(terms, list_length(targets)) && !deforms(result.spec))
		return (Lowered) {.reason = ONLY_COPIES};
	return result;
}

Lowered
lower_value(PlanState *node, ExprState *value, TupleTableSlot *result)
{
	Lowering lowering = begin(node, value, node->ps_ExprContext, NULL);
	const Term *terms = lower_exprs(&lowering, list_make1(value->expr));
	List *targets = list_make1(makeTargetEntry(value->expr, 1, NULL, false));

	require_some_work(&lowering, terms, 1);
	lowering.frame.result = result;
	return finish(&lowering, KIND_PROJECTION, lower_assignments(&lowering, terms, targets),
				  (Node *) targets);
}

Lowered
lower_transitions(AggState *agg, ExprState *transitions)
{
	Lowering lowering = begin(&agg->ss.ps, transitions, agg->tmpcontext, agg);
	const SpecNode *statement;

	if (((const Agg *) agg->ss.ps.plan)->groupingSets != NIL)
		lowering.reason = "it has grouping sets";
	lowering.frame.aggcontext =
		agg->aggstrategy == AGG_HASHED ? agg->hashcontext : agg->aggcontexts[0];
	statement = lower_aggregate(&lowering, agg, NIL);
	return finish(&lowering, KIND_TRANSITION, list_make1((void *) statement),
				  (Node *) aggregate_inputs(agg));
}
