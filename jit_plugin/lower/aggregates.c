/* An Agg node's transitions. */
#include "internal.h"

#include "catalog/pg_aggregate_d.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "ir_templates/runtime/accumulators.h"
#include "ir_templates/runtime/readers.h"

typedef struct InlineTransition
{
	Oid function;
	SpecOp op;
	Keep keep;
} InlineTransition;

#define EXTREMES(prefix, op) \
	{F_##prefix##SMALLER, op, KEEP_LEAST}, \
	{ \
		F_##prefix##LARGER, op, KEEP_GREATEST \
	}

static const InlineTransition inline_transitions[] = {
	{F_INT2_SUM, OP_int_sum, 0},
	{F_INT4_SUM, OP_int_sum, 0},
	{F_INT2_AVG_ACCUM, OP_int_average, 0},
	{F_INT4_AVG_ACCUM, OP_int_average, 0},
	{F_FLOAT4PL, OP_float_sum, 0},
	{F_FLOAT8PL, OP_float_sum, 0},
	{F_FLOAT4_ACCUM, OP_float_average, 0},
	{F_FLOAT8_ACCUM, OP_float_average, 0},
	{F_BOOLAND_STATEFUNC, OP_int_extreme, KEEP_LEAST},
	{F_BOOLOR_STATEFUNC, OP_int_extreme, KEEP_GREATEST},
	EXTREMES(INT2, OP_int_extreme),
	EXTREMES(INT4, OP_int_extreme),
	EXTREMES(INT8, OP_int_extreme),
	EXTREMES(DATE_, OP_int_extreme),
	EXTREMES(TIME_, OP_int_extreme),
	EXTREMES(TIMESTAMP_, OP_int_extreme),
	EXTREMES(TIMESTAMPTZ_, OP_int_extreme),
	EXTREMES(FLOAT4, OP_float_extreme),
	EXTREMES(FLOAT8, OP_float_extreme),
	EXTREMES(NUMERIC_, OP_packed_extreme),
};

/*
 * A server that was compiled with fused multiply-adds rounds the deviations differently from us, so
 * the state is ours to advance only if nothing reads them.
 */
static bool
only_averages_read(const AggState *agg, int transno)
{
	return state_is_read_only_by(agg, transno, F_AVG_FLOAT4, F_AVG_FLOAT8);
}

static const SpecNode *
lower_numeric_extreme(Lowering *lowering, Keep keep, Term value)
{
	bool fits = value.digits <= FIXED_WIDE_DIGITS && value.scale != FIXED_ANY_SCALE;

	if (!settings.enable_numeric)
		return NULL;
	if (fits && numeric_can_be_fixed(&value) && !is_opaque(&value, 1))
		return NODE(OP_fixed_extreme, IMMEDIATES(keep, value.scale, numeric_is_wide(&value)),
					as(lowering, value, SPEC_FIXED));
	return NODE(OP_packed_extreme, IMMEDIATES(keep), as(lowering, value, SPEC_DATUM));
}

static const SpecNode *
lower_accumulator(Lowering *lowering, bool squares, Term value)
{
	if (value.type != NUMERICOID)
		return NODE(OP_fixed_sum, IMMEDIATES(0, squares),
					NODE(OP_int_to_fixed, NULL, as(lowering, value, SPEC_INT)));
	if (!numeric_can_be_fixed(&value))
		return NULL;
	return NODE(OP_fixed_sum, IMMEDIATES(value.scale, squares), as(lowering, value, SPEC_FIXED));
}

static const SpecNode *
lower_scalar_step(Lowering *lowering, const InlineTransition *entry, Term value)
{
	const SpecOpInfo *info = &spec_ops[entry->op];
	int32 immediates[SPEC_MAX_IMMEDIATES] = {0};

	for (int i = 0; info->immediates[i] != IMM_NONE; i++)
	{
		if (info->immediates[i] == IMM_KEEP)
			immediates[i] = entry->keep;
		else if (info->immediates[i] == IMM_WIDTH)
			immediates[i] = width_of(value.type);
		else
			immediates[i] = precision_of(value.type);
	}
	return NODE(entry->op, immediates, as(lowering, value, info->operands[0]));
}

/* NULL if there is no template.  Only the server's own aggregates have the expected initial states.
 */
static const SpecNode *
lower_inline_step(Lowering *lowering, AggState *agg, int transno, const Term *arguments)
{
	AggStatePerTrans pertrans = &agg->pertrans[transno];
	bool squares;

	if (pertrans->numDistinctCols > 0)
		return lower_distinct_step(lowering, agg, transno, arguments[0]);
	if (!is_built_in(pertrans->aggref->aggfnoid) || pertrans->aggref->aggorder != NIL)
		return NULL;
	if (pertrans->transfn_oid == F_INT8INC)
		return NODE(OP_count, NULL, LEAF(OP_BOOL, true));
	if (pertrans->transfn_oid == F_INT8INC_ANY)
		return NODE(OP_count, NULL,
					NODE(OP_bool_not, NULL, NODE(OP_IS_NULL, NULL, arguments[0].node)));
	if (accumulator_is_installed(pertrans, &squares))
		return lower_accumulator(lowering, squares, arguments[0]);

	for (int i = 0; i < lengthof(inline_transitions); i++)
	{
		const InlineTransition *entry = &inline_transitions[i];

		if (entry->function != pertrans->transfn_oid)
			continue;
		if (entry->op == OP_packed_extreme)
			return lower_numeric_extreme(lowering, entry->keep, arguments[0]);
		if (entry->op == OP_float_average && !only_averages_read(agg, transno))
			return NULL;
		return lower_scalar_step(lowering, entry, arguments[0]);
	}
	return NULL;
}

/* The filter, which may be NULL, and then the arguments. */
static List *
transition_exprs(const AggStatePerTransData *pertrans)
{
	return lcons(pertrans->aggref->aggfilter, target_exprs(pertrans->aggref->args));
}

static const SpecNode *
lower_transition(Lowering *lowering, AggState *agg, int transno)
{
	AggStatePerTrans pertrans = &agg->pertrans[transno];
	Expr *filter = pertrans->aggref->aggfilter;
	List *exprs = transition_exprs(pertrans);
	int count = list_length(exprs) - (filter == NULL);
	Term *terms = lower_exprs(lowering, filter != NULL ? exprs : list_copy_tail(exprs, 1));
	const Term *arguments = terms + (filter != NULL);
	const SpecNode *step = NULL;
	List *nodes = NIL;

	if (lowering->reason == NULL)
		step = lower_inline_step(lowering, agg, transno, arguments);
	if (step == NULL || ((step->traits & SPEC_FALLIBLE) && is_opaque(terms, count)))
	{
		for (int i = 0; i < list_length(exprs) - 1; i++)
			nodes = lappend(nodes, (void *) as(lowering, arguments[i], SPEC_DATUM));
		step = node_of_list(OP_ADVANCE,
							IMMEDIATES(bind_pointer(lowering, pertrans->transfn_fcinfo)), nodes);
	}
	if (filter == NULL)
		return NODE(OP_TRANSITION, IMMEDIATES(transno), step);
	return NODE(OP_TRANSITION, IMMEDIATES(transno), as(lowering, terms[0], SPEC_BOOL), step);
}

const char *
aggregate_is_unsupported(const AggState *agg)
{
	if (((const Agg *) agg->ss.ps.plan)->groupingSets != NIL)
		return "it has grouping sets";
	if (DO_AGGSPLIT_COMBINE(agg->aggsplit))
		return "it combines partial aggregates";
	for (int i = 0; i < agg->numtrans; i++)
	{
		const Aggref *aggref = agg->pertrans[i].aggref;

		if (aggref->aggkind != AGGKIND_NORMAL)
			return "an aggregate is of an ordered set";
		if ((aggref->aggdistinct != NIL || aggref->aggorder != NIL) &&
			agg->pertrans[i].numInputs != 1)
			return "an aggregate has DISTINCT or ORDER BY over several values";
	}
	return NULL;
}

/*
 * The interpreter runs a transition that has failed, and unless the kernel calls it for that one,
 * all those after it too.
 */
static void
keep_inputs(Lowering *lowering, const AggState *agg, const List *transitions, SpecFallback fallback)
{
	bool after_failure = false;

	lowering->frame.transition_inputs = palloc0(sizeof(Subtree *) * agg->numtrans);
	for (int transno = 0; transno < list_length(transitions); transno++)
	{
		const SpecNode *transition = list_nth(transitions, transno);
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

const SpecNode *
lower_aggregate(Lowering *lowering, AggState *agg)
{
	List *transitions = NIL;
	SpecFallback fallback = FALLBACK_REST;

	if (lowering->reason == NULL)
		lowering->reason = aggregate_is_unsupported(agg);
	if (lowering->early == NULL)
		lowering->frame.aggcontext =
			agg->aggstrategy == AGG_HASHED ? agg->hashcontext : agg->aggcontexts[0];
	for (int transno = 0; transno < agg->numtrans && lowering->reason == NULL; transno++)
	{
		const SpecNode *transition = lower_transition(lowering, agg, transno);

		/* The library could not finish a row without preparing that call a second time. */
		if (transition->traits & SPEC_OPAQUE)
			fallback = FALLBACK_CALL;
		transitions = lappend(transitions, (void *) transition);
	}

	/* Before a sort, a row that fails is sorted instead. */
	if (lowering->early == NULL)
		keep_inputs(lowering, agg, transitions, fallback);
	return node_of_list(OP_AGGREGATE, IMMEDIATES(fallback), transitions);
}

/* Everything that the transitions evaluate. */
List *
aggregate_inputs(AggState *agg)
{
	List *trees = NIL;

	for (int i = 0; i < agg->numtrans; i++)
		trees = lappend(lappend(trees, agg->pertrans[i].aggref->args),
						agg->pertrans[i].aggref->aggfilter);
	return trees;
}
