/*
 * Finding a row's group in a table of ours, and reading the results of a finished one.  The hash
 * that is built here must agree with that of runtime/group_rows.c, since either may have made the
 * group.
 */
#include "internal.h"

#include "catalog/pg_aggregate_d.h"
#include "nodes/makefuncs.h"

#include "facts.h"
#include "ir_templates/runtime/accumulators.h"
#include "ir_templates/runtime/group_table.h"

static const SpecNode *
lower_own_hash(Lowering *lowering, int binding, int number, const GroupColumn *key, Term value)
{
	const SpecNode *servers;

	if (key->equality == EQUAL_INT)
		return NODE(OP_group_hash_word, IMMEDIATES(binding, number, key->length),
					as(lowering, value, SPEC_DATUM));
	if (key_hashes_bits(key))
		return NODE(OP_group_hash_bytes,
					IMMEDIATES(binding, number, equality_bytes_kind(key->equality)),
					as(lowering, value, SPEC_DATUM));
	servers = lower_key_hash(lowering, value, key->hash->fn_oid, key->hash, key->collation);
	if (key->equality == EQUAL_CALL)
		return NODE(OP_group_hash_called, IMMEDIATES(binding, number), servers);
	return NODE(OP_group_hash_word, IMMEDIATES(binding, number, sizeof(uint32)),
				NODE(OP_int_datum, NULL, servers));
}

/* With grouping sets, each key is hashed once, before any group has been made. */
static const SpecNode *
lower_row_hash(Lowering *lowering, const GroupTable *table, int binding, const Term *columns,
			   List **statements)
{
	const SpecNode *sum = NULL;

	for (int i = 0; i < table->layout.nkeys; i++)
	{
		const SpecNode *hash =
			NODE(OP_COALESCE, NULL,
				 lower_own_hash(lowering, binding, i, &table->layout.columns[i], columns[i]),
				 hash_of_no_keys());

		if (table->nsets > 1)
		{
			*statements = lappend(*statements, NODE(OP_EVALUATE, NULL, hash));
			hash = NODE(OP_CASE, NULL, LEAF(OP_key_is_in_set, binding, i), hash, hash_of_no_keys());
		}
		sum = sum == NULL ? hash : NODE(OP_group_hash_add, NULL, sum, hash);
	}
	return NODE(OP_group_hash, IMMEDIATES(binding), sum);
}

List *
lower_find_group(Lowering *lowering, GroupTable *table, TupleDesc input, const SpecNode *hash,
				 bool makes)
{
	const GroupLayout *layout = &table->layout;
	int count = makes ? layout->ncolumns : layout->nkeys;
	int binding = bind_pointer(lowering, &table->groups);
	Term *columns = lowering_allocate(count * sizeof(Term));
	const SpecNode *ahead = NULL;
	List *statements = NIL;
	List *kept = NIL;

	for (int i = 0; i < count; i++)
	{
		const GroupColumn *column = &layout->columns[i];

		columns[i] = lower_attribute(lowering, OUTER_VAR, input, column->attno);
		kept = lappend(kept, NODE(OP_KEPT, IMMEDIATES(column->length, column->align, column->byval),
								  as(lowering, columns[i], SPEC_DATUM)));
	}
	if (lowering->reason != NULL)
		return NIL;
	if (hash == NULL)
		hash = lower_row_hash(lowering, table, binding, columns, &statements);
	if (table->nsets == 1)
		ahead = lower_look_ahead(lowering, hash, &table->groups.ahead);
	if (ahead != NULL)
		statements = lappend(statements, (void *) ahead);
	return lappend(statements,
				   (void *) node_of_list(OP_FIND_GROUP,
										 IMMEDIATES(binding, layout->nkeys, table->nsets, makes),
										 lcons((void *) hash, kept)));
}

/* The input's columns, as those of a group or a spilled row.  The others are NULL. */
Row *
row_of_group(const GroupTable *table, TupleDesc input, const Row *stored)
{
	List *targets = NIL;

	for (int attno = 1; attno <= input->natts; attno++)
	{
		const FormData_pg_attribute *column = TupleDescAttr(input, attno - 1);
		Expr *expr = (Expr *) makeConst(column->atttypid, column->atttypmod, column->attcollation,
										column->attlen, 0, true, column->attbyval);

		for (int i = table->layout.ncolumns - 1; i >= 0; i--)
		{
			if (table->layout.columns[i].attno == attno)
				expr = (Expr *) makeVar(OUTER_VAR, (AttrNumber) (i + 1), column->atttypid,
										column->atttypmod, column->attcollation, 0);
		}
		targets = lappend(targets, makeTargetEntry(expr, (AttrNumber) attno, NULL, false));
	}
	return row_of_targets(targets, SLOT_OUTER, stored, NULL);
}

/* The server's own final functions leave a state as it was, so they can be called again. */
Term
lower_result(Lowering *lowering, const Row *results, Aggref *aggref)
{
	const AggState *agg = results->group->agg;
	const AggStatePerAggData *reader = &agg->peragg[aggref->aggno];
	const AggStatePerTransData *pertrans = &agg->pertrans[reader->transno];
	bool is_partial = DO_AGGSPLIT_SKIPFINAL(agg->aggsplit);
	Term result =
		term(LEAF(OP_finished_aggregate, results->binding, aggref->aggno), (Expr *) aggref);
	int scale = result.type == NUMERICOID ? numeric_scale_of(&agg->ss.ps, (Expr *) aggref)
										  : FIXED_ANY_SCALE;

	if (!is_built_in(aggref->aggfnoid))
		return decline(lowering, (Expr *) aggref, "an aggregate is not built in");
	if (scale <= FIXED_MAX_SCALE && result.type == NUMERICOID)
		result.scale = scale;
	if (!is_partial && accumulator_gives_sum(reader) && scale <= FIXED_MAX_SCALE)
		result.node = LEAF(OP_state_total, results->binding, reader->transno, scale);
	else if (!OidIsValid(is_partial ? pertrans->serialfn_oid : reader->finalfn_oid))
		result.node = LEAF(OP_state_value, results->binding, reader->transno);
	return result;
}
