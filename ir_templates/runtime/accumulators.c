/*
 * The transition, combine, serial and final functions of sum, avg and the variance family, over the
 * accumulator of operators/accumulator.h.  They replace the server's when the plan starts to run,
 * so they apply from the first row, with or without a kernel.
 *
 * An input that does not fit goes to a state of the server's, which is merged with ours at the end.
 * Partial aggregates are written and read in the server's format, so either side can be the
 * server's.
 */
#include "accumulators.h"

#include "catalog/pg_type_d.h"
#include "libpq/pqformat.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

#include "ir_templates/server/aggregates.h"
#include "ir_templates/values/integer.h"
#include "limbs.h"
#include "statistics.h"

/* One of the server's state formats. */
typedef struct Family
{
	Oid transition_oid;
	Oid input_type;
	Oid serialize_oid;
	Oid combine_oid; /* if partial states are combined into ours */
	bool squares;
	bool counts_specials; /* its serial form ends with counters for scales, NaN and infinities */
	PGFunction transition;
	PGFunction serialize;
	PGFunction deserialize;
	PGFunction combine;
} Family;

typedef enum Outcome
{
	OUTCOME_SUM,
	OUTCOME_AVERAGE,
	OUTCOME_SAMPLE_SPREAD,
	OUTCOME_POPULATION_SPREAD
} Outcome;

typedef struct Final
{
	Oid oid;
	Outcome outcome;
	PGFunction function;
	bool takes_root;
} Final;

/*
 * What a replaced function finds in its fn_extra, which the functions that it replaces do not use.
 */
struct Replacement
{
	const Family *family;
	const Final *final;
	int64 groups;	 /* that have been given one of our states, unless by a kernel */
	int64 overflows; /* those that have had an input which did not fit */
};

/*
 * In this many groups ours is kept beside the server's state, so that one NaN does not slow a sum.
 * Each further one keeps only the server's, so that no more memory is taken than the server would.
 */
#define MOST_DOUBLE_STATES 64

/* Converting a sum of squares for the server's final function costs what this many inputs save. */
#define LEAST_SQUARED_ROWS 8

#define FUNCTIONS(prefix) prefix##_serialize, prefix##_deserialize, prefix##_combine

static const Family families[] = {
	{F_NUMERIC_AVG_ACCUM, NUMERICOID, F_NUMERIC_AVG_SERIALIZE, F_NUMERIC_AVG_COMBINE, false, true,
	 numeric_avg_accum, FUNCTIONS(numeric_avg)},
	{F_NUMERIC_ACCUM, NUMERICOID, F_NUMERIC_SERIALIZE, InvalidOid, true, true, numeric_accum,
	 FUNCTIONS(numeric)},
	{F_INT8_AVG_ACCUM, INT8OID, F_INT8_AVG_SERIALIZE, F_INT8_AVG_COMBINE, false, false,
	 int8_avg_accum, FUNCTIONS(int8_avg)},
	{F_INT8_ACCUM, INT8OID, F_NUMERIC_SERIALIZE, InvalidOid, true, true, int8_accum,
	 FUNCTIONS(numeric)},
	{F_INT4_ACCUM, INT4OID, F_NUMERIC_POLY_SERIALIZE, InvalidOid, true, false, int4_accum,
	 FUNCTIONS(numeric_poly)},
	{F_INT2_ACCUM, INT2OID, F_NUMERIC_POLY_SERIALIZE, InvalidOid, true, false, int2_accum,
	 FUNCTIONS(numeric_poly)},
};

static const Final finals[] = {
	{F_NUMERIC_SUM, OUTCOME_SUM, numeric_sum, false},
	{F_NUMERIC_AVG, OUTCOME_AVERAGE, numeric_avg, false},
	{F_NUMERIC_VAR_SAMP, OUTCOME_SAMPLE_SPREAD, numeric_var_samp, false},
	{F_NUMERIC_STDDEV_SAMP, OUTCOME_SAMPLE_SPREAD, numeric_stddev_samp, true},
	{F_NUMERIC_VAR_POP, OUTCOME_POPULATION_SPREAD, numeric_var_pop, false},
	{F_NUMERIC_STDDEV_POP, OUTCOME_POPULATION_SPREAD, numeric_stddev_pop, true},
	{F_NUMERIC_POLY_SUM, OUTCOME_SUM, numeric_poly_sum, false},
	{F_NUMERIC_POLY_AVG, OUTCOME_AVERAGE, numeric_poly_avg, false},
	{F_NUMERIC_POLY_VAR_SAMP, OUTCOME_SAMPLE_SPREAD, numeric_poly_var_samp, false},
	{F_NUMERIC_POLY_STDDEV_SAMP, OUTCOME_SAMPLE_SPREAD, numeric_poly_stddev_samp, true},
	{F_NUMERIC_POLY_VAR_POP, OUTCOME_POPULATION_SPREAD, numeric_poly_var_pop, false},
	{F_NUMERIC_POLY_STDDEV_POP, OUTCOME_POPULATION_SPREAD, numeric_poly_stddev_pop, true},
};

/* Multiplies by a power of ten, and fails if the top two bits are not then clear. */
static bool
raise_scale(uint64 *limbs, int count, int digits)
{
	bool negative = limbs_are_negative(limbs, count);

	if (negative)
		limbs_negate(limbs, count);
	for (; digits > 0; digits -= FIXED_NARROW_DIGITS)
	{
		uint64 factor = (uint64) power_of_ten(Min(digits, FIXED_NARROW_DIGITS));

		if (limbs_multiply(limbs, count, factor) != 0 || limbs[count - 1] >> 62 != 0)
			return false;
	}
	if (negative)
		limbs_negate(limbs, count);
	return true;
}

bool
specjit_accumulator_rescale(Accumulator *state, int scale, bool squares)
{
	int digits = scale - state->scale;

	state->scale = scale;
	return raise_scale(state->sum, SUM_LIMBS, digits) &&
		   (!squares || raise_scale(state->squares, SQUARES_LIMBS, 2 * digits));
}

static Accumulator *
new_accumulator(ExprContext *aggcontext, bool squares)
{
	return MemoryContextAllocZero(aggcontext->ecxt_per_tuple_memory, accumulator_size(squares));
}

void
specjit_new_accumulator(Frame *frame, AggStatePerGroup group, bool squares)
{
	group->transValue = PointerGetDatum(new_accumulator(frame->aggcontext, squares));
	group->transValueIsNull = false;
}

void
specjit_store_extreme(Frame *frame, AggStatePerGroup group, const Fixed *value, bool detoast)
{
	Datum packed = fixed_to_datum(value);
	char *old = group->transValueIsNull ? NULL : DatumGetPointer(group->transValue);
	char *to = old;
	size_t header = detoast ? VARHDRSZ : 0;
	Bytes from = detoast ? bytes_of(packed, BYTES_TEXT)
						 : (Bytes) {DatumGetPointer(packed), VARSIZE_ANY(DatumGetPointer(packed))};

	/* A rising column replaces its max at every row. */
	if (old == NULL || VARSIZE_ANY(old) < header + from.length)
		to = MemoryContextAlloc(frame->aggcontext->ecxt_per_tuple_memory, header + from.length);
	memmove(to + header, from.data, from.length);
	if (detoast)
		SET_VARSIZE(to, header + from.length);
	if (old != NULL && old != to)
		pfree(old);
	*group = (AggStatePerGroupData) {.transValue = PointerGetDatum(to)};
}

/*
 * Calls one of the server's support functions, which insist on an aggregate's context.  0 is NULL.
 */
static Datum
call_stock(PGFunction function, FunctionCallInfo caller, Datum first, Datum second)
{
	LOCAL_FCINFO(fcinfo, 2);
	Datum result;

	InitFunctionCallInfoData(*fcinfo, NULL, 2, InvalidOid, caller->context, NULL);
	fcinfo->args[0] = (NullableDatum) {first, first == 0};
	fcinfo->args[1] = (NullableDatum) {second, second == 0};
	result = function(fcinfo);
	return fcinfo->isnull ? 0 : result;
}

static inline bool
read_input(const Family *family, Datum datum, Fixed *input)
{
	Width width = family->input_type == INT8OID ? WIDTH_INT8 : WIDTH_INT4;

	if (family->input_type == NUMERICOID)
		return fixed_from_datum(datum, FIXED_ANY_SCALE, true, input);
	*input = (Fixed) {
		.value = int_from_datum(datum, family->input_type == INT2OID ? WIDTH_INT2 : width)};
	return true;
}

/* The families that count no NaNs are those whose sums the server keeps in 128 bits. */
static inline bool
is_sent_whole(const Family *family)
{
	return INTEGER_SUMS_ARE_SENT_WHOLE && !family->counts_specials;
}

static void
send_limbs(StringInfo out, const Family *family, const uint64 *limbs, int count, int scale)
{
	Digits digits;

	if (is_sent_whole(family))
	{
		pq_sendint64(out, limbs[1]);
		pq_sendint64(out, limbs[0]);
		return;
	}
	limbs_to_digits(limbs, count, scale, &digits);
	pq_sendint32(out, digits.count);
	pq_sendint32(out, digits.weight);
	pq_sendint32(out, digits.negative ? PACKED_LONG_NEGATIVE : 0);
	pq_sendint32(out, digits.scale);
	for (int i = 0; i < digits.count; i++)
		pq_sendint16(out, digits.first[i]);
}

/* Our own totals, without the overflow, as the server's serial function would write them. */
static Datum
serial_form(const Family *family, const Accumulator *state, int64 at_scale)
{
	StringInfoData out;

	pq_begintypsend(&out);
	pq_sendint64(&out, state->count);
	send_limbs(&out, family, state->sum, SUM_LIMBS, state->scale);
	if (family->squares)
		send_limbs(&out, family, state->squares, SQUARES_LIMBS, 2 * state->scale);
	if (family->counts_specials)
	{
		/* The greatest scale and its count, which only windows use; NaNs; the two infinities. */
		pq_sendint32(&out, state->scale);
		pq_sendint64(&out, at_scale);
		for (int i = 0; i < 3; i++)
			pq_sendint64(&out, 0);
	}
	return PointerGetDatum(pq_endtypsend(&out));
}

/* The state that the server would have had.  Ours is not changed: other aggregates may share it. */
static Datum
stock_state(const Family *family, const Accumulator *state, FunctionCallInfo caller)
{
	Datum stock;

	if (state->count == 0 && state->overflow != 0)
		return state->overflow;
	stock = call_stock(family->deserialize, caller, serial_form(family, state, state->count), 0);
	if (state->overflow == 0)
		return stock;

	/* Combining allocates in the aggregate's memory, which lasts; a temporary should not. */
	{
		AggState context = {.ss.ps.type = T_AggState};
		ExprContext memory = {.ecxt_per_tuple_memory = CurrentMemoryContext};
		FunctionCallInfoBaseData temporary = {.context = (Node *) &context};

		context.curaggcontext = &memory;
		return call_stock(family->combine, &temporary, stock, state->overflow);
	}
}

/* The server's state for the same inputs, in the aggregate's memory.  Frees ours. */
static Datum
give_up_state(const Family *family, Accumulator *state, FunctionCallInfo caller)
{
	Datum stock = 0;

	/* The sum of one input is that input. */
	if (state->count == 1)
		stock = call_stock(family->transition, caller, 0,
						   limbs_to_numeric(state->sum, SUM_LIMBS, state->scale));
	else if (state->count > 1)
		stock = call_stock(family->combine, caller, 0, stock_state(family, state, caller));
	if (!state->in_line)
		pfree(state);
	return stock;
}

static inline bool
most_groups_overflow(const Replacement *replacement)
{
	return replacement->overflows > Max(MOST_DOUBLE_STATES, replacement->groups / 2);
}

/*
 * An integer always fits, so only numerics reach the server's function.  Where one has, others are
 * likely to, and trying each first would make us slower than the server.
 */
static Datum
accumulate(PG_FUNCTION_ARGS)
{
	Replacement *replacement = fcinfo->flinfo->fn_extra;
	const Family *family = replacement->family;
	Datum old = PG_ARGISNULL(0) ? 0 : PG_GETARG_DATUM(0);
	Accumulator *state = (Accumulator *) DatumGetPointer(old);
	Fixed input;

	if (is_servers_state(old))
		return PG_ARGISNULL(1)
				   ? old
				   : call_stock(family->transition, fcinfo, old - 1, PG_GETARG_DATUM(1)) + 1;
	if (state == NULL && !PG_ARGISNULL(1) && most_groups_overflow(replacement))
		return call_stock(family->transition, fcinfo, 0, PG_GETARG_DATUM(1)) + 1;
	if (state == NULL)
	{
		state = new_accumulator(((AggState *) fcinfo->context)->curaggcontext, family->squares);
		replacement->groups++;
	}
	if (PG_ARGISNULL(1) ||
		(state->overflow == 0 && read_input(family, PG_GETARG_DATUM(1), &input) &&
		 accumulator_add(state, &input, FIXED_ANY_SCALE, family->squares)))
		PG_RETURN_POINTER(state);
	if (state->overflow == 0 && ++replacement->overflows > MOST_DOUBLE_STATES)
		return call_stock(family->transition, fcinfo, give_up_state(family, state, fcinfo),
						  PG_GETARG_DATUM(1)) +
			   1;
	state->overflow = call_stock(family->transition, fcinfo, state->overflow, PG_GETARG_DATUM(1));
	PG_RETURN_POINTER(state);
}

/* A partial sum, in the server's serial form.  False unless it is finite, and fits as one input. */
static bool
read_partial(const Family *family, Datum serial, int64 *count, Fixed *sum)
{
	Bytes bytes = bytes_of(serial, BYTES_TEXT);
	StringInfoData in = {.data = (char *) bytes.data, .len = (int) bytes.length};
	int ndigits;
	int weight;
	bool negative;

	*count = pq_getmsgint64(&in);
	if (is_sent_whole(family))
	{
		uint128 high = (uint64) pq_getmsgint64(&in);

		*sum = (Fixed) {.value = (int128) (high << 64 | (uint64) pq_getmsgint64(&in))};
		return sum->value > -power_of_ten(FIXED_WIDE_DIGITS) &&
			   sum->value < power_of_ten(FIXED_WIDE_DIGITS);
	}
	ndigits = (int) pq_getmsgint(&in, sizeof(int32));
	weight = (int) pq_getmsgint(&in, sizeof(int32));
	negative = pq_getmsgint(&in, sizeof(int32)) != 0;
	*sum = (Fixed) {.scale = (int) pq_getmsgint(&in, sizeof(int32))};
	if (sum->scale > FIXED_MAX_SCALE ||
		(weight + 1) * PACKED_BASE_DIGITS + sum->scale > FIXED_WIDE_DIGITS)
		return false;
	for (int i = 0; i < ndigits; i++)
	{
		int exponent = (weight - i) * PACKED_BASE_DIGITS + sum->scale;
		int digit = (int) pq_getmsgint(&in, sizeof(int16));

		sum->value += exponent >= 0
						  ? digit * power_of_ten(exponent)
						  : digit / (int) power_of_ten(Min(-exponent, PACKED_BASE_DIGITS));
	}
	sum->value = negative ? -sum->value : sum->value;
	if (!family->counts_specials)
		return true;
	(void) pq_getmsgbytes(&in, sizeof(int32) + sizeof(int64));
	for (int kind = 0; kind < 3; kind++)
	{
		if (pq_getmsgint64(&in) != 0) /* NaNs, and then each infinity */
			return false;
	}
	return true;
}

/* A partial state stays in its serial form until it is combined. */
static Datum
keep_serial(PG_FUNCTION_ARGS)
{
	return PG_GETARG_DATUM(0);
}

static Datum
combine(PG_FUNCTION_ARGS)
{
	const Family *family = ((Replacement *) fcinfo->flinfo->fn_extra)->family;
	Accumulator *state = PG_ARGISNULL(0) ? NULL : (Accumulator *) PG_GETARG_POINTER(0);
	int64 count;
	Fixed sum;

	if (state == NULL)
		state = new_accumulator(((AggState *) fcinfo->context)->curaggcontext, false);
	if (PG_ARGISNULL(1))
		PG_RETURN_POINTER(state);
	if (read_partial(family, PG_GETARG_DATUM(1), &count, &sum) &&
		(count == 0 || accumulator_add(state, &sum, FIXED_ANY_SCALE, false)))
		state->count += Max(count - 1, 0);
	else
		state->overflow =
			call_stock(family->combine, fcinfo, state->overflow,
					   call_stock(family->deserialize, fcinfo, PG_GETARG_DATUM(1), 0));
	PG_RETURN_POINTER(state);
}

static Datum
serialize(PG_FUNCTION_ARGS)
{
	const Family *family = ((Replacement *) fcinfo->flinfo->fn_extra)->family;
	const Accumulator *state = (Accumulator *) PG_GETARG_POINTER(0);

	if (is_servers_state(PG_GETARG_DATUM(0)))
		return call_stock(family->serialize, fcinfo, PG_GETARG_DATUM(0) - 1, 0);
	if (state->overflow == 0)
		return serial_form(family, state, state->count);
	return call_stock(family->serialize, fcinfo, stock_state(family, state, fcinfo), 0);
}

Datum
accumulator_result(const Replacement *replacement, const Accumulator *state,
				   FunctionCallInfo caller)
{
	Outcome outcome = replacement->final->outcome;
	Fixed result;

	if (is_servers_state(PointerGetDatum(state)))
		return call_stock(replacement->final->function, caller, PointerGetDatum(state) - 1, 0);
	if (state->overflow == 0)
	{
		if (state->count == 0 || (state->count == 1 && outcome == OUTCOME_SAMPLE_SPREAD))
			return 0;
		if (state->count == 1 && outcome == OUTCOME_POPULATION_SPREAD)
			return NumericGetDatum(int64_to_numeric(0));
		if (outcome == OUTCOME_SUM)
			return limbs_to_numeric(state->sum, SUM_LIMBS, state->scale);
		if (outcome == OUTCOME_AVERAGE
				? accumulator_mean(state, &result)
				: accumulator_spread(state, outcome == OUTCOME_SAMPLE_SPREAD,
									 replacement->final->takes_root, &result))
			return specjit_fixed_pack(&result);
		if (outcome == OUTCOME_AVERAGE)
			return DirectFunctionCall2(numeric_div,
									   limbs_to_numeric(state->sum, SUM_LIMBS, state->scale),
									   limbs_to_numeric((const uint64 *) &state->count, 1, 0));
	}
	return call_stock(replacement->final->function, caller,
					  stock_state(replacement->family, state, caller), 0);
}

static Datum
finalize(PG_FUNCTION_ARGS)
{
	Datum result = PG_ARGISNULL(0)
					   ? 0
					   : accumulator_result(fcinfo->flinfo->fn_extra,
											(Accumulator *) PG_GETARG_POINTER(0), fcinfo);

	fcinfo->isnull = result == 0;
	return result;
}

static const Family *
find_family(Oid transition)
{
	for (int i = 0; i < lengthof(families); i++)
	{
		if (families[i].transition_oid == transition || families[i].combine_oid == transition)
			return &families[i];
	}
	return NULL;
}

static const Final *
find_final(Oid oid)
{
	for (int i = 0; i < lengthof(finals); i++)
	{
		if (finals[i].oid == oid)
			return &finals[i];
	}
	return NULL;
}

static void
replace(FmgrInfo *function, PGFunction with, const Family *family, const Final *final)
{
	Replacement *replacement = palloc(sizeof(Replacement));

	*replacement = (Replacement) {.family = family, .final = final};
	function->fn_addr = with;
	function->fn_extra = replacement;
}

/*
 * For each state, its family, or NULL if it must stay the server's.  Only the server's own
 * aggregates are sure to pair their functions as the tables above do.
 */
static const Family **
choose_families(const AggState *agg)
{
	const Family **chosen = palloc(sizeof(Family *) * agg->numtrans);
	const Agg *plan = (const Agg *) agg->ss.ps.plan;
	bool small_groups = plan->numCols > 0 &&
						outerPlan(plan)->plan_rows < (double) plan->numGroups * LEAST_SQUARED_ROWS;
	bool partial = DO_AGGSPLIT_SKIPFINAL(agg->aggsplit);

	for (int transno = 0; transno < agg->numtrans; transno++)
	{
		const Family *family = find_family(agg->pertrans[transno].transfn_oid);

		chosen[transno] = family != NULL && family->squares && small_groups ? NULL : family;
	}
	for (const AggStatePerAggData *reader = agg->peragg; reader < agg->peragg + agg->numaggs;
		 reader++)
	{
		const Family *family = reader->aggref != NULL ? chosen[reader->transno] : NULL;

		if (family != NULL &&
			(reader->aggref->aggfnoid >= FirstGenbkiObjectId ||
			 (partial ? agg->pertrans[reader->transno].serialfn_oid != family->serialize_oid
					  : find_final(reader->finalfn_oid) == NULL)))
			chosen[reader->transno] = NULL;
	}
	return chosen;
}

void
accumulators_install(AggState *agg)
{
	const Family **chosen = choose_families(agg);

	for (AggStatePerAgg reader = agg->peragg; reader < agg->peragg + agg->numaggs; reader++)
	{
		const Family *family = reader->aggref != NULL ? chosen[reader->transno] : NULL;

		if (family == NULL)
			continue;
		replace(&agg->pertrans[reader->transno].transfn,
				DO_AGGSPLIT_COMBINE(agg->aggsplit) ? combine : accumulate, family, NULL);
		if (DO_AGGSPLIT_COMBINE(agg->aggsplit))
			agg->pertrans[reader->transno].deserialfn.fn_addr = keep_serial;
		if (DO_AGGSPLIT_SKIPFINAL(agg->aggsplit))
			replace(&agg->pertrans[reader->transno].serialfn, serialize, family, NULL);
		else
			replace(&reader->finalfn, finalize, family, find_final(reader->finalfn_oid));
	}
}

bool
accumulator_is_installed(const AggStatePerTransData *pertrans, bool *squares)
{
	if (pertrans->transfn.fn_addr != accumulate && pertrans->transfn.fn_addr != combine)
		return false;
	*squares = find_family(pertrans->transfn_oid)->squares;
	return true;
}

bool
accumulator_gives_sum(const AggStatePerAggData *reader)
{
	return reader->finalfn.fn_addr == finalize &&
		   ((const Replacement *) reader->finalfn.fn_extra)->final->outcome == OUTCOME_SUM;
}

/* The mean of shorter integers is the same as if they were long. */
const Replacement *
accumulator_recipe(Oid transition, Oid final, bool *squares)
{
	bool is_short = transition == F_INT2_AVG_ACCUM || transition == F_INT4_AVG_ACCUM;
	Replacement *recipe = palloc0(sizeof(Replacement));

	recipe->family = find_family(is_short ? F_INT8_AVG_ACCUM : transition);
	recipe->final = find_final(is_short ? F_NUMERIC_POLY_AVG : final);
	if (recipe->family == NULL || recipe->final == NULL)
		return NULL;
	*squares = recipe->family->squares;
	return recipe;
}

/* A state that has been deserialized adds up no more squares, until it is combined into another. */
Datum
accumulator_to_servers(const Replacement *recipe, const Accumulator *state, int64 at_scale,
					   FunctionCallInfo caller)
{
	const Family *family = recipe->family;
	Datum stock = call_stock(family->deserialize, caller, serial_form(family, state, at_scale), 0);

	return call_stock(family->combine, caller, 0, stock);
}
