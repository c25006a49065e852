/*
 * The hash of a row's keys, as the server's joins and aggregates compute it.  It must be the
 * server's to the bit, since it is used to search the server's tables.
 */
#include "internal.h"

#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "ir_templates/server/joins.h"
#include "ir_templates/values/hash.h"

static const SpecNode *
inline_hash(Lowering *lowering, Term key, Oid collation)
{
	const SqlType *type = sql_type(key.type);

	switch (type->hash)
	{
		case HASH_INT:
			return NODE(OP_key_hash_int, NULL, as(lowering, key, SPEC_INT));
		case HASH_FLOAT:
			return NODE(OP_key_hash_float, NULL, as(lowering, key, SPEC_FLOAT));
		case HASH_UUID:
			return NODE(OP_key_hash_uuid, NULL, key.node);
		case HASH_NUMERIC:
			return settings.enable_numeric
					   ? NODE(OP_key_hash_numeric, NULL, as(lowering, key, SPEC_DATUM))
					   : NULL;
		case HASH_BYTES:
		case HASH_BPCHAR:
			if ((type->traits & TYPE_COLLATED) && !collation_equates_bytes(collation))
				return NULL;
			return NODE(OP_key_hash_string, IMMEDIATES(equality_bytes_kind(type->equality)),
						as(lowering, key, SPEC_DATUM));
		default:
			return NULL;
	}
}

/*
 * By a template if "function" is the default of the key's type, and otherwise by a call.  A
 * function that is not built in may be gone, so it can be called only if the node has prepared it.
 */
const SpecNode *
lower_key_hash(Lowering *lowering, Term key, Oid function, FmgrInfo *prepared, Oid collation)
{
	const SpecNode *hash = NULL;
	HashCall *call;

	if (lowering->reason == NULL && is_built_in(function) &&
		sql_type(key.type)->hash != HASH_NONE &&
		function == lookup_type_cache(key.type, TYPECACHE_HASH_PROC)->hash_proc)
		hash = inline_hash(lowering, key, collation);
	if (hash != NULL)
		return hash;
	if (lowering->reason != NULL || (prepared == NULL && !is_built_in(function)))
	{
		decline(lowering, key.expr, "a key is not hashed by a function that is built in");
		return LEAF(OP_NULL, SPEC_INT);
	}
	call = palloc(sizeof(HashCall));
	*call = (HashCall) {prepared != NULL ? prepared : palloc(sizeof(FmgrInfo)), collation};
	if (prepared == NULL)
		fmgr_info(function, call->function);
	return NODE(OP_key_hash_call, IMMEDIATES(bind_pointer(lowering, call)),
				as(lowering, key, SPEC_DATUM));
}

const SpecNode *
hash_of_no_keys(void)
{
	return NODE(OP_bool_to_int, NULL, LEAF(OP_BOOL, false));
}

/* A NULL key counts as 0, or else makes the whole hash NULL; the server then evaluates no more. */
const SpecNode *
hash_with_key(const SpecNode *hash, const SpecNode *key, bool keeps_nulls)
{
	if (keeps_nulls)
		return NODE(OP_key_hash_add, NULL, hash, NODE(OP_COALESCE, NULL, key, hash_of_no_keys()));
	if (key->traits & SPEC_RAISES && hash->op != OP_bool_to_int)
		return NODE(OP_CASE, NULL, NODE(OP_IS_NULL, NULL, hash), LEAF(OP_NULL, SPEC_INT),
					NODE(OP_key_hash_add, NULL, hash, key));
	return NODE(OP_key_hash_add, NULL, hash, key);
}

/* Of one side's keys.  The row may yet be replayed, which would evaluate them again. */
const SpecNode *
lower_join_hash(Lowering *lowering, const HashJoin *plan, const Term *keys, bool is_inner,
				bool keeps_nulls)
{
	const SpecNode *hash = hash_of_no_keys();

	if ((keeps_nulls ? !JOIN_HASHES_NULL_KEYS : is_inner) && lowering->reason == NULL &&
		list_length(plan->hashoperators) > 1 && join_null_keys_get_stale_hashes())
		lowering->reason = "the join has several keys, and this server treats rows with NULL keys "
						   "by the rows before them";
	for (int i = 0; i < list_length(plan->hashoperators) && lowering->reason == NULL; i++)
	{
		Oid equality = list_nth_oid(plan->hashoperators, i);
		RegProcedure outer;
		RegProcedure inner;

		if (!is_built_in(equality) || !op_strict(equality) ||
			!get_op_hash_functions(equality, &outer, &inner))
			lowering->reason = "a key is not compared by an operator that is built in";
		else if (is_opaque(&keys[i], 1))
			lowering->reason = "a key calls a function that must not be called twice";
		else
			hash = hash_with_key(hash,
								 lower_key_hash(lowering, keys[i], is_inner ? inner : outer, NULL,
												list_nth_oid(plan->hashcollations, i)),
								 keeps_nulls && JOIN_HASHES_NULL_KEYS);
	}
	return hash;
}

/* The same hash, but one that fails where it would detoast. */
static const SpecNode *
without_detoasting(const SpecNode *node)
{
	List *children = NIL;

	if (!(node->traits & SPEC_ALLOCATES))
		return node;
	for (int i = 0; i < node->nchildren; i++)
		children = lappend(children, (void *) without_detoasting(node->children[i]));
	return node_of_list(node->op == OP_key_hash_string ? OP_key_hash_in_place : node->op,
						node->immediates, children);
}

/*
 * The statement that prefetches for a table, or NULL if the hash cannot be had from a page alone.
 */
const SpecNode *
lower_look_ahead(Lowering *lowering, const SpecNode *hash, void *ahead)
{
	if (!lowering->by_page || spec_inputs_read(hash) != 1 << SLOT_SCAN || !spec_may_run_early(hash))
		return NULL;
	hash = without_detoasting(hash);
	if (hash->traits & (SPEC_ALLOCATES | SPEC_DETOASTS))
		return NULL;
	return NODE(OP_LOOK_AHEAD, IMMEDIATES(bind_pointer(lowering, ahead)), hash);
}
