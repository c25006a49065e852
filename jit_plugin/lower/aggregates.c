/*
 * An Agg node's transitions, as one statement, and what the interpreter needs if one fails.  A row
 * cannot be handed back once a state has changed, so the kernel has the interpreter run what is
 * left.
 */
#include "internal.h"

#include "collectors.h"
#include "facts.h"
#include "ir_templates/runtime/accumulators.h"
#include "ir_templates/runtime/json.h"

/*
 * The filter, which may be NULL, and then the arguments, but for the keys of a sort that is done.
 */
static List *
transition_exprs(const AggStatePerTransData *pertrans)
{
	return lcons(pertrans->aggref->aggfilter,
				 list_truncate(target_exprs(pertrans->aggref->args), pertrans->numTransInputs));
}

/*
 * NULL unless a kernel can give it values.  One for sorted input counts only what the node lets by.
 */
static Collector *
open_collector(const Lowering *lowering, const AggStatePerTransData *pertrans)
{
	Collector *collector = collector_of(pertrans);

	return collector != NULL && (lowering->frame.grouping.out_of_order || !collector->in_order)
			   ? collector
			   : NULL;
}

static const SpecNode *
transition_node(int transno, const SpecNode *filter, const SpecNode *step)
{
	if (filter == NULL)
		return NODE(OP_TRANSITION, IMMEDIATES(transno), step);
	return NODE(OP_TRANSITION, IMMEDIATES(transno), filter, step);
}

/* NULL if the record must be made after all. */
static const SpecNode *
lower_record_transition(Lowering *lowering, const AggStatePerTransData *pertrans, int transno)
{
	Collector *collector = open_collector(lowering, pertrans);
	const SpecNode *filter = NULL;
	const SpecNode *transition;
	const Term *fields;

	if (collector == NULL || collector->row == NULL ||
		(fields = lower_record_fields(lowering, lsecond(transition_exprs(pertrans)))) == NULL)
		return NULL;
	if (pertrans->aggref->aggfilter != NULL)
		filter = as(lowering, lower_expr(lowering, pertrans->aggref->aggfilter), SPEC_BOOL);
	transition =
		transition_node(transno, filter, lower_collected_record(lowering, collector, fields));
	return (transition->traits & SPEC_OPAQUE) ? NULL : transition;
}

static const SpecNode *
lower_step(Lowering *lowering, AggState *agg, int transno, const Term *arguments, bool opaque)
{
	AggStatePerTrans pertrans = &agg->pertrans[transno];
	Collector *collector = open_collector(lowering, pertrans);
	const SpecNode *step = NULL;
	List *nodes = NIL;

	if (lowering->reason == NULL)
		step = collector != NULL ? lower_collected_value(lowering, collector, arguments[0])
								 : lower_inline_step(lowering, agg, transno, arguments);
	if (step != NULL && !((step->traits & SPEC_FALLIBLE) && opaque))
		return step;
	if (collector == NULL && !json_is_installed(&pertrans->transfn))
		note_call(lowering, pertrans->transfn_oid);
	for (int i = 0; i < pertrans->numTransInputs; i++)
		nodes = lappend(nodes, (void *) as(lowering, arguments[i], SPEC_DATUM));
	return node_of_list(OP_ADVANCE, IMMEDIATES(bind_pointer(lowering, pertrans->transfn_fcinfo)),
						nodes);
}

/*
 * Before a sort, a DISTINCT aggregate that has no collector takes no rows: it only lets repeats go.
 */
static bool
waits_for_sort(const Lowering *lowering, const AggStatePerTransData *pertrans)
{
	return lowering->frame.grouping.out_of_order && pertrans->aggref->aggdistinct != NIL &&
		   collector_of(pertrans) == NULL;
}

/* Its filter, or NULL, is put in *filter. */
static const Term *
lower_arguments(Lowering *lowering, const AggStatePerTransData *pertrans, const SpecNode **filter,
				bool *opaque)
{
	bool filters = pertrans->aggref->aggfilter != NULL;
	List *exprs = transition_exprs(pertrans);
	const Term *terms = lower_exprs(lowering, filters ? exprs : list_copy_tail(exprs, 1));

	*filter = filters ? as(lowering, terms[0], SPEC_BOOL) : NULL;
	*opaque = is_opaque(terms, pertrans->numTransInputs + filters);
	return terms + filters;
}

static const SpecNode *
both(const SpecNode *first, const SpecNode *second)
{
	return first != NULL ? NODE(OP_CASE, NULL, first, second, LEAF(OP_BOOL, false)) : second;
}

static const SpecNode *
lower_transition(Lowering *lowering, AggState *agg, int transno)
{
	AggStatePerTrans pertrans = &agg->pertrans[transno];
	const SpecNode *transition = lower_record_transition(lowering, pertrans, transno);
	const SpecNode *filter;
	const Term *arguments;
	bool opaque;

	if (transition != NULL)
		return transition;
	if (json_is_installed(&pertrans->transfn) && !aggregate_sorts(pertrans) &&
		pertrans->aggref->aggdistinct == NIL)
		lowering->for_json = lsecond(transition_exprs(pertrans));
	arguments = lower_arguments(lowering, pertrans, &filter, &opaque);
	if (lowering->repeat_filters != NULL && aggregate_sorts(pertrans) && lowering->reason == NULL &&
		transition_risk(agg, transno) != RISK_ANY && !opaque &&
		repeats_can_be_dropped(agg, transno))
		filter =
			both(filter, NODE(OP_bool_not, NULL, lower_repeats(lowering, agg, transno, arguments)));
	return transition_node(transno, filter, lower_step(lowering, agg, transno, arguments, opaque));
}

const char *
aggregate_is_unsupported(const AggState *agg)
{
	for (int i = 0; i < agg->numtrans; i++)
	{
		const AggStatePerTransData *pertrans = &agg->pertrans[i];
		bool squares;

		if (OidIsValid(pertrans->deserialfn_oid) && !accumulator_is_installed(pertrans, &squares))
			return "it combines partial states that only the server can read";
		if (aggregate_sorts(pertrans) && pertrans->numInputs != pertrans->numTransInputs)
			return "an aggregate is ordered by a value that is not its argument";
	}
	return NULL;
}

bool
aggregate_wants_fields(const AggState *agg)
{
	for (int i = 0; i < agg->numtrans; i++)
	{
		if (collector_of(&agg->pertrans[i]) != NULL && collector_of(&agg->pertrans[i])->row != NULL)
			return true;
	}
	return false;
}

/*
 * The interpreter runs a transition that has failed, and unless the kernel calls it for that one,
 * all those after it too.
 */
static void
keep_inputs(Lowering *lowering, const AggState *agg, const List *transitions, SpecFallback fallback)
{
	bool after_failure = false;
	ListCell *cell;

	lowering->frame.transition_inputs = palloc0(sizeof(Subtree *) * agg->numtrans);
	foreach(cell, transitions)
	{
		const SpecNode *transition = lfirst(cell);
		int transno = spec_immediate(transition, IMM_NUMBER);
		List *exprs;
		Subtree *inputs;

		after_failure =
			(transition->traits & SPEC_FALLIBLE) || (after_failure && fallback == FALLBACK_REST);
		if (!after_failure)
			continue;
		exprs = transition_exprs(&agg->pertrans[transno]);
		inputs = palloc(sizeof(Subtree) * list_length(exprs));
		for (int i = 0; i < list_length(exprs); i++)
			subtree_init(lowering, &inputs[i], list_nth(exprs, i), 0);
		lowering->frame.transition_inputs[transno] = inputs;
	}
}

/* Could a transition change a setting, by an opaque call or a function of the user's? */
bool
aggregate_runs_users_code(const AggState *agg, const SpecNode *aggregate)
{
	for (int i = 0; i < agg->numtrans; i++)
	{
		if (!is_built_in(agg->pertrans[i].transfn_oid))
			return true;
	}
	return (aggregate->traits & SPEC_OPAQUE) != 0;
}

/*
 * The frame must have the states' memory.  The transitions of "more" cannot fail, and come first.
 */
const SpecNode *
lower_aggregate(Lowering *lowering, AggState *agg, List *more)
{
	List *transitions = NIL;
	SpecFallback fallback = FALLBACK_REST;

	if (lowering->reason == NULL && !lowering->frame.grouping.out_of_order)
		lowering->reason = aggregate_is_unsupported(agg);
	for (int transno = 0; transno < agg->numtrans && lowering->reason == NULL; transno++)
	{
		const SpecNode *transition;

		if (waits_for_sort(lowering, &agg->pertrans[transno]))
			continue;
		transition = lower_transition(lowering, agg, transno);
		/* The library could not finish a row without preparing that call a second time. */
		if (transition->traits & SPEC_OPAQUE)
			fallback = FALLBACK_CALL;
		transitions = lappend(transitions, (void *) transition);
	}
	keep_inputs(lowering, agg, transitions, fallback);
	return node_of_list(OP_AGGREGATE, IMMEDIATES(fallback), list_concat(more, transitions));
}

static const SpecNode *
run_early(Lowering *lowering, const SpecNode *node, Risk risk)
{
	if (lowering->reason == NULL &&
		(risk == RISK_NONE ? node->traits & SPEC_OPAQUE : !spec_may_run_early(node)))
		lowering->reason = "an aggregate's argument calls a function";
	return node;
}

/*
 * Before a sort, a row is either absorbed whole or sorted.  So these statements evaluate whatever
 * might raise an error, and send up a row that is new to an aggregate that waits for the sort.
 */
List *
lower_early_checks(Lowering *lowering, AggState *agg, const SpecNode *aggregate)
{
	List *statements = NIL;
	List *sends = NIL;

	for (int i = 0; i < aggregate->nchildren && lowering->reason == NULL; i++)
	{
		const SpecNode *transition = run_early(lowering, aggregate->children[i], RISK_NONE);
		const SpecNode *step = transition->children[transition->nchildren - 1];
		int transno = spec_immediate(transition, IMM_NUMBER);

		if (transno == agg->numtrans || transition_risk(agg, transno) == RISK_NONE)
			continue;
		for (int operand = 1 - transition->nchildren; operand < step->nchildren; operand++)
		{
			const SpecNode *value =
				run_early(lowering, operand < 0 ? transition->children[0] : step->children[operand],
						  RISK_ERROR);

			if (operand >= 0 && transition->nchildren == 2)
				value =
					NODE(OP_CASE, NULL, transition->children[0], value, LEAF(OP_NULL, value->type));
			statements = lappend(statements, NODE(OP_EVALUATE, NULL, value));
		}
	}
	for (int transno = 0; transno < agg->numtrans && lowering->reason == NULL; transno++)
	{
		const SpecNode *filter;
		const SpecNode *is_new;
		const Term *arguments;
		bool opaque;

		if (!waits_for_sort(lowering, &agg->pertrans[transno]))
			continue;
		arguments = lower_arguments(lowering, &agg->pertrans[transno], &filter, &opaque);
		is_new =
			both(filter, NODE(OP_bool_not, NULL, lower_repeats(lowering, agg, transno, arguments)));
		sends =
			lappend(sends, NODE(OP_EXPECT, NULL,
								NODE(OP_bool_not, NULL,
									 run_early(lowering, is_new, transition_risk(agg, transno)))));
	}
	return list_concat(statements, sends);
}

/* Everything that the transitions evaluate. */
List *
aggregate_inputs(const AggState *agg)
{
	List *trees = NIL;

	for (int i = 0; i < agg->numtrans; i++)
		trees = lappend(lappend(trees, agg->pertrans[i].aggref->args),
						agg->pertrans[i].aggref->aggfilter);
	return trees;
}
