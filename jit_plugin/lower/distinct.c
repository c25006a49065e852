/* DISTINCT aggregates, and aggregating before the Sort node that feeds them. */
#include "internal.h"

#include "utils/lsyscache.h"

#include "ir_templates/operators/groups.h"
#include "ir_templates/runtime/sets.h"

const SpecNode *
lower_distinct_step(Lowering *lowering, AggState *agg, int transno, Term value)
{
	AggStatePerTrans pertrans = &agg->pertrans[transno];
	const SpecNode *datum = as(lowering, value, SPEC_DATUM);
	const SpecNode *isnull = LEAF(OP_BOOL, false);
	const SetRules *rules;
	SetUse *use;

	/* Input that is already in order needs no set: the server compares neighbours. */
	if (!settings.enable_distinct || (lowering->early == NULL && !aggregate_sorts(pertrans)) ||
		(rules = set_rules(agg, transno)) == NULL)
		return NULL;
	use = palloc(sizeof(SetUse));
	*use = (SetUse) {.rules = rules,
					 .states = lowering->frame.aggcontext->ecxt_per_tuple_memory,
					 .early = lowering->early};
	if (!pertrans->transfn.fn_strict)
	{
		isnull = NODE(OP_IS_NULL, NULL, datum);
		datum = NODE(OP_COALESCE, NULL, datum, LEAF(OP_CONSTANT, bind_datum(lowering, (Datum) 0)));
	}
	return NODE(rules->member >= MEMBER_TEXT ? OP_distinct_bytes : OP_distinct_words,
				IMMEDIATES(bind_pointer(lowering, use), rules->member, rules->counts), datum,
				isnull);
}

static bool
keeps_set(const SpecNode *step)
{
	return step->op == OP_distinct_words || step->op == OP_distinct_bytes;
}

/* Its result must not depend on the order of rows, and it must not fail once it has its operand. */
static bool
can_run_early(const SpecNode *step)
{
	if (step->op == OP_fixed_sum)
		return spec_immediate(step, IMM_SCALE) >= 0;
	return keeps_set(step) || step->op == OP_count || step->op == OP_int_sum ||
		   step->op == OP_int_average || step->op == OP_int_extreme || step->op == OP_fixed_extreme;
}

/* Outside the aggregates, columns come from the group's first row, and are equal in all its rows.
 */
static bool
reads_lookalike(Node *node, void *context)
{
	if (node == NULL || IsA(node, Aggref))
		return false;
	if (IsA(node, Var))
		return !equal_values_are_identical(node);
	return expression_tree_walker(node, reads_lookalike, context);
}

static const char *
must_wait_for_sort(const AggState *agg, const SpecNode *aggregate)
{
	const Plan *plan = agg->ss.ps.plan;

	/* The aggregate would have met the row later, perhaps in another fetch, or never. */
	if (!spec_may_run_early(aggregate))
		return "an aggregate's argument calls a function, or reads a setting";
	if (spec_contains(aggregate, OP_subplan_has_rows))
		return "an aggregate's argument has a subplan, whose table is built after the sort";
	/* The absorbed rows are missing from the sort, so another of a group's rows comes first. */
	if (reads_lookalike((Node *) plan->targetlist, NULL) ||
		reads_lookalike((Node *) plan->qual, NULL))
		return "a column that is returned can be equal without having the same bits";
	/* The Sort could be rewound, and not refilled, after the parameter has changed. */
	if (spec_contains(aggregate, OP_parameter) &&
		((const SortState *) outer_node(&agg->ss.ps))->randomAccess)
		return "an aggregate's argument has a parameter, and the sort may be reused";
	return NULL;
}

/* Groups are told apart by bits alone here, so equal keys must have equal bits, once unpadded. */
static const SpecNode *
lower_exact_key(Lowering *lowering, const AggState *agg, int index)
{
	const Agg *plan = (const Agg *) agg->ss.ps.plan;
	AttrNumber column = plan->grpColIdx[index];
	Term key = lower_attribute(lowering, OUTER_VAR, ExecGetResultType(outerPlanState(agg)), column);
	const SqlType *type = sql_type(key.type);
	bool negated;

	if (!is_equality(get_opcode(plan->grpOperators[index]), plan->grpCollations[index], &negated) ||
		type->equality == EQUAL_CALL || type->equality == EQUAL_FLOAT ||
		type->equality == EQUAL_NUMERIC)
		decline(lowering, key.expr, "a group key can be equal without having the same bits");
	else if (type->equality == EQUAL_BPCHAR)
		key.node = NODE(OP_bpchar_trim, NULL, key.node);
	else if (type->equality == EQUAL_INT)
		return NODE(OP_GROUP_KEY, IMMEDIATES(0),
					NODE(OP_int_datum, NULL, as(lowering, key, SPEC_INT)));
	return NODE(OP_GROUP_KEY, IMMEDIATES(type->length), key.node);
}

/*
 * A row is either absorbed whole or handed back untouched, to be sorted.  So whatever can fail is
 * evaluated first.  The sets come next: one may fail too, but a value left in another does no harm.
 */
List *
lower_early_aggregate(Lowering *lowering, AggState *agg)
{
	const Agg *plan = (const Agg *) agg->ss.ps.plan;
	const SpecNode *aggregate = lower_aggregate(lowering, agg);
	List *statements = NIL;
	List *keys = NIL;
	List *parts = NIL;

	for (int i = 0; i < aggregate->nchildren && lowering->reason == NULL; i++)
	{
		const SpecNode *transition = aggregate->children[i];
		const SpecNode *step = transition->children[transition->nchildren - 1];

		if (!can_run_early(step))
			lowering->reason = "an aggregate depends on the order of its rows, or has no template";
		else if (!keeps_set(step) && transition->nchildren == 2)
			statements = lappend(statements, NODE(OP_EVALUATE, NULL, transition->children[0]));
		if (lowering->reason == NULL && !keeps_set(step))
			statements = lappend(statements, NODE(OP_EVALUATE, NULL, step->children[0]));
		parts =
			list_insert_nth(parts, keeps_set(step) ? 0 : list_length(parts), (void *) transition);
	}
	if (plan->numCols > MAX_GROUP_KEYS && lowering->reason == NULL)
		lowering->reason = "there are too many group keys";
	for (int i = 0; i < plan->numCols && lowering->reason == NULL; i++)
		keys = lappend(keys, (void *) lower_exact_key(lowering, agg, i));
	if (lowering->reason == NULL)
		lowering->reason = must_wait_for_sort(agg, aggregate);
	if (keys != NIL)
		parts = lcons((void *) node_of_list(OP_GROUP, NULL, keys), parts);
	return lappend(statements,
				   (void *) node_of_list(OP_AGGREGATE, IMMEDIATES(FALLBACK_RETURN), parts));
}
