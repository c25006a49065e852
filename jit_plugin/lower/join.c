/* A hash join's keys, for its table and its probes; and those that a scan hashes for its parent. */
#include "internal.h"

#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "ir_templates/operators/join.h"

static bool
is_column(const Node *key)
{
	while (IsA(key, RelabelType))
		key = (const Node *) ((const RelabelType *) key)->arg;
	return IsA(key, Var) && ((const Var *) key)->varno == OUTER_VAR;
}

static bool
are_columns(const List *keys)
{
	ListCell *cell;

	foreach(cell, keys)
	{
		if (!is_column(lfirst(cell)))
			return false;
	}
	return true;
}

bool
join_has_column_keys(const HashJoinState *join)
{
	const HashJoin *plan = (const HashJoin *) join->js.ps.plan;

	return are_columns(plan->hashkeys) && are_columns(((const Hash *) innerPlan(plan))->hashkeys);
}

/* Dropping a row skips its projection and its keys, so those must be mere columns. */
bool
join_can_be_probed_by_scan(const HashJoinState *join)
{
	const HashJoin *plan = (const HashJoin *) join->js.ps.plan;
	ListCell *cell;

	foreach(cell, outerPlan(plan)->targetlist)
	{
		if (!IsA(lfirst_node(TargetEntry, cell)->expr, Var))
			return false;
	}
	return are_columns(plan->hashkeys);
}

/* Is it the usual equality of its types, and hashed by their default functions? */
static bool
hashes_as_usual(Oid equality, Oid collation, Oid *type)
{
	RegProcedure left;
	RegProcedure right;
	Oid other_type;
	bool negated;

	/* This first, since it also finds out that the operator still exists. */
	if (!is_equality(get_opcode(equality), collation, &negated))
		return false;
	op_input_types(equality, type, &other_type);
	return get_op_hash_functions(equality, &left, &right) &&
		   left == lookup_type_cache(*type, TYPECACHE_HASH_PROC)->hash_proc &&
		   right == lookup_type_cache(other_type, TYPECACHE_HASH_PROC)->hash_proc;
}

static const SpecNode *
add_key(Lowering *lowering, const SpecNode *hash, Term key, Oid type)
{
	if (native_type(type) == SPEC_INT)
		return NODE(OP_join_hash, NULL, hash, as(lowering, key, SPEC_INT));
	if (type == TEXTOID)
		return NODE(OP_join_hash_bytes, IMMEDIATES(BYTES_TEXT), hash, key.node);
	if (type == BPCHAROID)
		return NODE(OP_join_hash_bytes, IMMEDIATES(BYTES_BPCHAR), hash, key.node);
	return type == UUIDOID ? NODE(OP_join_hash_bytes, IMMEDIATES(BYTES_UUID), hash, key.node)
						   : NULL;
}

/* NULL if a key has no template. */
static const SpecNode *
lower_hash(Lowering *lowering, const List *keys, const List *equalities, const List *collations)
{
	const SpecNode *hash = NODE(OP_bool_to_int, NULL, LEAF(OP_BOOL, false));

	for (int i = 0; i < list_length(keys) && hash != NULL; i++)
	{
		Term key;
		Oid type;

		if (!hashes_as_usual(list_nth_oid(equalities, i), list_nth_oid(collations, i), &type))
			return NULL;
		key = lower_expr(lowering, list_nth(keys, i));
		hash = key.node->traits == 0 ? add_key(lowering, hash, key, type) : NULL;
	}
	return hash;
}

static const SpecNode *
require_hash(Lowering *lowering, const HashJoin *plan, const List *keys)
{
	const SpecNode *hash = lower_hash(lowering, keys, plan->hashoperators, plan->hashcollations);

	if (hash == NULL && lowering->reason == NULL)
		lowering->reason = "a key is not an integer, a date or time, a string or a uuid";
	return hash != NULL ? hash : LEAF(OP_NULL, SPEC_INT);
}

/* It serves only to look ahead, so NULL if that cannot be done. */
static const SpecNode *
lower_group_hash(Lowering *lowering, const Agg *plan)
{
	List *keys = NIL;
	List *equalities = NIL;
	List *collations = NIL;
	const SpecNode *hash;

	for (int i = 0; i < plan->numCols; i++)
	{
		Expr *key =
			list_nth_node(TargetEntry, lowering->outer_targets, plan->grpColIdx[i] - 1)->expr;

		if (!IsA(key, Var))
			return NULL;
		keys = lappend(keys, key);
		equalities = lappend_oid(equalities, plan->grpOperators[i]);
		collations = lappend_oid(collations, plan->grpCollations[i]);
	}
	hash = lower_hash(lowering, keys, equalities, collations);
	return hash != NULL && hash->traits == 0 ? hash : NULL;
}

static const SpecNode *
lower_outer_hash(Lowering *lowering, const HashJoin *plan)
{
	return lower_hash(lowering, plan->hashkeys, plan->hashoperators, plan->hashcollations);
}

/* NIL, or the one statement. */
List *
lower_probe(Lowering *lowering, JoinFilter *filter)
{
	const SpecNode *hash =
		filter->join != NULL
			? lower_outer_hash(lowering, (const HashJoin *) filter->join->js.ps.plan)
			: lower_group_hash(lowering, (const Agg *) filter->agg->ss.ps.plan);

	if (hash == NULL)
		return NIL;
	return list_make1(NODE(OP_PROBE, IMMEDIATES(bind_pointer(lowering, filter)), hash));
}

/* A row whose key is NULL fails this requirement. */
const SpecNode *
lower_inner_hash(Lowering *lowering, const HashJoinState *join, struct Formed *formed)
{
	const HashJoin *plan = (const HashJoin *) join->js.ps.plan;
	const SpecNode *hash = require_hash(lowering, plan, ((const Hash *) innerPlan(plan))->hashkeys);

	return NODE(OP_REQUIRE, NULL,
				NODE(OP_join_keep_hash, IMMEDIATES(bind_pointer(lowering, formed)), hash));
}

const SpecNode *
lower_match(Lowering *lowering, HashJoinState *join)
{
	const HashJoin *plan = (const HashJoin *) join->js.ps.plan;
	List *parts = list_make1((void *) require_hash(lowering, plan, plan->hashkeys));
	ListCell *cell;

	foreach(cell, plan->hashclauses)
	{
		Term clause = lower_expr(lowering, lfirst(cell));

		if (clause.node->traits != 0)
			decline(lowering, clause.expr, "a hash clause has no template");
		parts = lappend(parts, (void *) as(lowering, clause, SPEC_BOOL));
	}
	return node_of_list(OP_MATCH, IMMEDIATES(bind_pointer(lowering, join)), parts);
}
