/*
 * The transition functions that have templates.  Such a step works on the state that the
 * interpreter uses, so either can take any row.  For any other function the kernel makes a call.
 */
#include "internal.h"

#include "catalog/pg_aggregate_d.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "ir_templates/operators/growing.h"
#include "ir_templates/operators/moments.h"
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
	EXTREMES(TEXT_, OP_text_extreme),
	EXTREMES(BPCHAR_, OP_text_extreme),
	{F_FLOAT8_REGR_ACCUM, OP_float_regression, 0},
	{F_STRING_AGG_TRANSFN, OP_string_append, 0},
	{F_BYTEA_STRING_AGG_TRANSFN, OP_string_append, 0},
	{F_ARRAY_AGG_TRANSFN, OP_array_collect, 0},
};

/* avg does not read the deviations, and so is ours however the server would have rounded them. */
static bool
moments_are_exact(const AggState *agg, int transno)
{
	return state_is_read_only_by(agg, transno, F_AVG_FLOAT4, F_AVG_FLOAT8) ||
		   server_rounds_as_we_do();
}

static int
bind_growing(Lowering *lowering, AggState *agg, int transno)
{
	Growing *use = palloc(sizeof(Growing));

	*use = (Growing) {
		agg, &agg->pertrans[transno], lowering->frame.aggcontext,
		AllocSetContextCreate(CurrentMemoryContext, "specjit transition", ALLOCSET_SMALL_SIZES)};
	return bind_pointer(lowering, use);
}

static const SpecNode *
lower_growing_step(Lowering *lowering, AggState *agg, int transno, const InlineTransition *entry,
				   const Term *arguments)
{
	static const int32 empty_string[4] = {0, 0, VARHDRSZ << 2};
	Oid collation = agg->pertrans[transno].aggCollation;
	const SpecNode *value = as(lowering, arguments[0], SPEC_DATUM);
	int16 length;
	bool byval;

	if (entry->op == OP_string_append)
		return NODE(entry->op, IMMEDIATES(bind_growing(lowering, agg, transno)), value,
					arguments[1].is_constant
						? arguments[1].node
						: NODE(OP_COALESCE, NULL, as(lowering, arguments[1], SPEC_DATUM),
							   LEAF(OP_CONSTANT, bind_pointer(lowering, &empty_string[2]))));
	if (entry->op == OP_text_extreme)
		return !OidIsValid(collation)
				   ? NULL
				   : NODE(entry->op,
						  IMMEDIATES(bind_growing(lowering, agg, transno), entry->keep,
									 agg->pertrans[transno].aggtranstype == BPCHAROID ? BYTES_BPCHAR
																					  : BYTES_TEXT,
									 collation_orders_bytes(collation) ? ORDER_BYTES
																	   : ORDER_COLLATED),
						  value);
	get_typlenbyval(arguments[0].type, &length, &byval);
	if (length < -1)
		return NULL;
	return NODE(entry->op, IMMEDIATES(bind_growing(lowering, agg, transno), length, byval),
				datum_or_zero(value), NODE(OP_IS_NULL, NULL, arguments[0].node));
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
	if (value.factors != NULL && value.node->op == OP_product_pack && !squares &&
		value.factors[0].scale >= 0 && value.factors[1].scale >= 0 &&
		value.factors[0].scale + value.factors[1].scale <= FIXED_MAX_SCALE)
		return NODE(OP_product_sum, IMMEDIATES(value.factors[0].scale + value.factors[1].scale),
					value.factors[0].node, value.factors[1].node);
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

/* Only the server's own aggregates have the expected initial states. */
const SpecNode *
lower_inline_step(Lowering *lowering, AggState *agg, int transno, const Term *arguments)
{
	AggStatePerTrans pertrans = &agg->pertrans[transno];
	bool squares;

	if (!is_built_in(pertrans->aggref->aggfnoid) || pertrans->aggref->aggdistinct != NIL ||
		aggregate_sorts(pertrans))
		return NULL;
	if (pertrans->transfn_oid == F_INT8INC)
		return NODE(OP_count, NULL, LEAF(OP_BOOL, true));
	if (pertrans->transfn_oid == F_INT8INC_ANY)
		return NODE(OP_count, NULL,
					NODE(OP_bool_not, NULL, NODE(OP_IS_NULL, NULL, arguments[0].node)));
	if (accumulator_is_installed(pertrans, &squares))
		return DO_AGGSPLIT_COMBINE(agg->aggsplit)
				   ? NULL
				   : lower_accumulator(lowering, squares, arguments[0]);

	for (int i = 0; i < lengthof(inline_transitions); i++)
	{
		const InlineTransition *entry = &inline_transitions[i];

		if (entry->function != pertrans->transfn_oid)
			continue;
		if (entry->op == OP_packed_extreme)
			return lower_numeric_extreme(lowering, entry->keep, arguments[0]);
		if (spec_ops[entry->op].immediates[0] == IMM_BINDING)
			return lower_growing_step(lowering, agg, transno, entry, arguments);
		if ((entry->op == OP_float_average || entry->op == OP_float_regression) &&
			!moments_are_exact(agg, transno))
			return NULL;
		if (entry->op == OP_float_regression)
			return NODE(entry->op, NULL, as(lowering, arguments[0], SPEC_FLOAT),
						as(lowering, arguments[1], SPEC_FLOAT));
		return lower_scalar_step(lowering, entry, arguments[0]);
	}
	return NULL;
}
