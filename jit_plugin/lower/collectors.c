/*
 * Which values a store can hold, and what it must then be told about them.  A store compares bits
 * or bytes, so it may have only values for which that gives the answer of the server's sort.
 */
#include "collectors.h"

#include "catalog/pg_aggregate_d.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "facts.h"
#include "internal.h"
#include "ir_templates/operators/moments.h"
#include "ir_templates/runtime/readers.h"
#include "ir_templates/server/grouping.h"

/* Nearly all numerics of this precision fit in a key.  The others are slower than in the server. */
#define MOST_RANKED_DIGITS 19

/* Each costs a group sixteen bytes, and the time to put their ranks in order. */
#define MOST_FRACTIONS 128

/*
 * The table that drops a DISTINCT aggregate's repeats comes on top of the server's sort, so it is
 * kept small.  Once full it takes no new values, and the sort drops their repeats.
 */
#define FILTER_SHARE_OF_WORK_MEM 8

/* By the equality that the aggregate's sort would have used. */
static const SqlType *
type_of_clause(const Aggref *aggref, const SortGroupClause *clause, const Expr **argument)
{
	*argument = (Expr *) get_sortgroupclause_expr((SortGroupClause *) clause, aggref->args);
	if (!is_built_in(clause->eqop))
		return sql_type(InvalidOid);
	return type_by_equality(get_opcode(clause->eqop), exprCollation((const Node *) *argument));
}

/* A record's fields are compared by their types' own equalities. */
static bool
describe_record(Collector *collector, List *fields)
{
	ListCell *cell;

	foreach(cell, fields)
	{
		Oid type = exprType(lfirst(cell));
		const SqlType *row = sql_type(type_exists(type) ? getBaseType(type) : InvalidOid);

		if (type_by_equality(row->equal, exprCollation(lfirst(cell)))->member == MEMBER_NONE)
			return false;
		collector->fields = lappend(collector->fields, (void *) row);
	}
	collector->row = ExecTypeFromExprList(fields);
	return fields != NIL;
}

static bool
describe_count(Collector *collector, int transno)
{
	const AggStatePerTransData *pertrans = &collector->agg->pertrans[transno];
	const SortGroupClause *clause = linitial(pertrans->aggref->aggdistinct);
	Contents *contents = &collector->contents;
	const Expr *argument;

	contents->purpose = TO_COUNT;
	contents->type = type_of_clause(pertrans->aggref, clause, &argument);
	collector->in_order = !aggregate_sorts(pertrans);
	collector->may_batch = true;
	if (!state_is_read_only_by(collector->agg, transno, F_COUNT_ANY, InvalidOid))
		return false;
	if (is_built_in(clause->eqop) && get_opcode(clause->eqop) == F_RECORD_EQ)
		return describe_record(collector, record_fields(&collector->agg->ss.ps, argument));
	contents->entry_size = member_entry_size(contents->type->member);
	return contents->type->member != MEMBER_NONE;
}

/*
 * Keys are in the order of the type's own "<".  A float's can tell 0 from -0, if they come in
 * order.
 */
static bool
describe_ranks(Collector *collector, const Expr *argument)
{
	Contents *contents = &collector->contents;
	const SqlType *type = contents->type;

	contents->purpose = TO_RANK;
	contents->descending = !is_built_in(contents->sorted_type) ||
						   contents->sort_operator !=
							   lookup_type_cache(contents->sorted_type, TYPECACHE_LT_OPR)->lt_opr;
	if (type->oid != contents->sorted_type ||
		ordering_comparator(contents->sort_operator) != type->comparator)
		return false;
	if (type->order == ORDER_NUMERIC)
		contents->scale = numeric_scale_of(&collector->agg->ss.ps, argument);
	return type->order == ORDER_INT || type->order == ORDER_OID || type->order == ORDER_FLOAT ||
		   (type->order == ORDER_NUMERIC && contents->scale >= 0 &&
			contents->scale <= MOST_RANKED_DIGITS &&
			numeric_precision_of(argument) <= MOST_RANKED_DIGITS);
}

/* All that share a state must be modes, or all percentiles. */
static bool
readers_are_known(const AggState *agg, int transno, bool are_modes)
{
	Fraction *fractions = NULL;
	int count = 0;

	for (const AggStatePerAggData *reader = agg->peragg; reader < agg->peragg + agg->numaggs;
		 reader++)
	{
		if (reader->aggref != NULL && reader->transno == transno &&
			(!is_built_in(reader->aggref->aggfnoid) ||
			 (are_modes ? reader->finalfn_oid != F_MODE_FINAL
						: !percentile_fractions(reader, &fractions, &count))))
			return false;
	}
	for (int i = 0; i < count; i++)
	{
		if (fractions[i].continuous && !server_rounds_as_we_do())
			return false;
	}
	return count <= MOST_FRACTIONS;
}

static bool
describe_ordered_set(Collector *collector, int transno)
{
	const AggStatePerTransData *pertrans = &collector->agg->pertrans[transno];
	const SortGroupClause *clause = linitial(pertrans->aggref->aggorder);
	Contents *contents = &collector->contents;
	const Expr *argument;

	contents->type = type_of_clause(pertrans->aggref, clause, &argument);
	contents->sorted_type = exprType((const Node *) argument);
	contents->sort_operator = clause->sortop;
	contents->sort_options = pertrans->aggshared ? TUPLESORT_RANDOMACCESS : TUPLESORT_NONE;
	collector->may_batch = values_are_identical(&collector->agg->ss.ps, argument);
	if (contents->type->member == MEMBER_NONE || !is_built_in(clause->sortop))
		return false;
	if (readers_are_known(collector->agg, transno, false))
		return describe_ranks(collector, argument);
	if (!collector->may_batch || !readers_are_known(collector->agg, transno, true))
		return false;
	contents->purpose = TO_FIND_MODE;
	contents->order.ssup_cxt = CurrentMemoryContext;
	contents->order.ssup_collation = exprCollation((const Node *) argument);
	PrepareSortSupportFromOrderingOp(clause->sortop, &contents->order);
	return true;
}

static Collector *
new_collector(AggState *agg)
{
	Collector *collector = palloc0(sizeof(Collector));

	collector->agg = agg;
	collector->contents.estate = agg->ss.ps.state;
	return collector;
}

/* NULL if it can have none. */
static Collector *
describe(AggState *agg, int transno)
{
	const AggStatePerTransData *pertrans = &agg->pertrans[transno];
	const Aggref *aggref = pertrans->aggref;
	Collector *collector;

	if (!settings.enable_distinct || pertrans->numInputs != 1 ||
		(aggref->aggdistinct == NIL && pertrans->transfn_oid != F_ORDERED_SET_TRANSITION))
		return NULL;
	collector = new_collector(agg);
	if (aggref->aggdistinct != NIL ? describe_count(collector, transno)
								   : describe_ordered_set(collector, transno))
		return collector;
	return NULL;
}

bool
transition_can_batch(AggState *agg, int transno)
{
	const Collector *collector = describe(agg, transno);

	return collector != NULL && collector->may_batch && may_prepare_again(aggregate_inputs(agg));
}

void
collectors_install(AggState *agg, bool out_of_order)
{
	bool renews = false;

	for (int transno = 0; transno < agg->numtrans && agg->num_hashes == 0; transno++)
	{
		AggStatePerTrans pertrans = &agg->pertrans[transno];
		Collector *collector = describe(agg, transno);

		if (collector == NULL || (collector->in_order && !out_of_order) ||
			(aggregate_sorts(pertrans) && !may_prepare_again(aggregate_inputs(agg))))
			continue;
		collector_install(collector, pertrans);
		if (!aggregate_sorts(pertrans))
			continue;
		aggregate_forget_distinct(pertrans);
		renews = true;
	}
	if (renews)
		transitions_renew(agg);
}

/* Which of 1.0 and 1.00 an aggregate gets is up to the sort.  NIL if any is of no use. */
static List *
repeat_fields(const AggState *agg, int transno)
{
	const Aggref *aggref = agg->pertrans[transno].aggref;
	List *fields = NIL;
	ListCell *cell;

	foreach(cell, aggref->args)
	{
		const TargetEntry *target = lfirst(cell);
		const Expr *argument;
		const SqlType *type;

		if (IsA(target->expr, Const))
			continue;
		type = type_of_clause(aggref,
							  get_sortgroupref_clause(target->ressortgroupref, aggref->aggdistinct),
							  &argument);
		if (type->member == MEMBER_NONE || !values_are_identical(&agg->ss.ps, argument))
			return NIL;
		fields = lappend(fields, (void *) type);
	}
	return fields;
}

bool
repeats_can_be_dropped(AggState *agg, int transno)
{
	const AggStatePerTransData *pertrans = &agg->pertrans[transno];

	return settings.enable_distinct && pertrans->aggref->aggdistinct != NIL &&
		   collector_of(pertrans) == NULL && repeat_fields(agg, transno) != NIL;
}

Collector *
repeat_filter_create(AggState *agg, int transno)
{
	Collector *collector = new_collector(agg);

	collector->contents.purpose = TO_DROP_REPEATS;
	collector->fields = repeat_fields(agg, transno);
	collector_start_filter(collector, (size_t) work_mem * 1024 / FILTER_SHARE_OF_WORK_MEM);
	return collector;
}
