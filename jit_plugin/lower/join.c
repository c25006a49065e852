/* The test that a scan makes for the hash join above it. */
#include "internal.h"

#include "utils/lsyscache.h"

/* Dropping a row skips its projection and its keys, so those must be mere columns. */
bool
join_can_be_filtered(const HashJoinState *join)
{
	const HashJoin *plan = (const HashJoin *) join->js.ps.plan;
	ListCell *cell;

	/* That slot is there for the kinds of join that return unmatched outer rows. */
	if (join->hj_NullInnerTupleSlot != NULL || plan->join.plan.parallel_aware)
		return false;
	foreach(cell, plan->hashkeys)
	{
		const Var *key = lfirst(cell);

		if (!IsA(key, Var) || key->varno != OUTER_VAR || native_type(key->vartype) != SPEC_INT ||
			key->vartype == OIDOID)
			return false;
	}
	foreach(cell, outerPlan(plan)->targetlist)
	{
		if (!IsA(lfirst_node(TargetEntry, cell)->expr, Var))
			return false;
	}
	return true;
}

static bool
hashes_as_integer(Oid operator)
{
	RegProcedure left;
	RegProcedure right;
	bool negated;

	return is_equality(get_opcode(operator), InvalidOid, &negated) &&
		   get_op_hash_functions(operator, & left, &right) && left < FirstGenbkiObjectId;
}

/* NIL, or the one statement. */
List *
lower_probe(Lowering *lowering, const HashJoinState *join, struct JoinFilter *filter)
{
	const HashJoin *plan = (const HashJoin *) join->js.ps.plan;
	const SpecNode *hash = NODE(OP_bool_to_int, NULL, LEAF(OP_BOOL, false));

	for (int i = 0; i < list_length(plan->hashkeys); i++)
	{
		Term key = lower_expr(lowering, list_nth(plan->hashkeys, i));

		if (!hashes_as_integer(list_nth_oid(plan->hashoperators, i)) || key.node->traits != 0)
			return NIL;
		hash = NODE(OP_join_hash, NULL, hash, as(lowering, key, SPEC_INT));
	}
	return list_make1(NODE(OP_PROBE, IMMEDIATES(bind_pointer(lowering, filter)), hash));
}
