/*
 * The search of an Index Scan or an Index Only Scan.  Its keys become a start and an end.  That
 * needs equalities on the leading columns, and then at most a range on the next; any other scan is
 * searched by the server.
 */
#include "internal.h"

#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "ir_templates/operators/btree.h"
#include "ir_templates/server/indexes.h"

#define NO_KEY (-1)

/* Which scan keys constrain one column.  "Start" and "end" are in the index's order. */
typedef struct KeyedColumn
{
	int equal;
	int start;
	int end;
	bool strict_start;
	bool strict_end;
} KeyedColumn;

typedef struct Shape
{
	Relation index;
	Search *search;
	KeyedColumn columns[INDEX_MAX_KEYS];
	int ncolumns; /* up to the last that has a key */
} Shape;

static const char *
place_key(KeyedColumn *column, int number, int strategy, bool descending)
{
	bool strict = strategy == BTLessStrategyNumber || strategy == BTGreaterStrategyNumber;
	bool is_start = (strategy > BTEqualStrategyNumber) != descending;
	int *place = is_start ? &column->start : &column->end;

	if (strategy == BTEqualStrategyNumber)
		place = &column->equal;
	else
		*(is_start ? &column->strict_start : &column->strict_end) = strict;
	if (*place != NO_KEY)
		return "a column has redundant keys";
	*place = number;
	if (column->equal != NO_KEY && (column->start != NO_KEY || column->end != NO_KEY))
		return "a column has redundant keys";
	return NULL;
}

/* The node makes one scan key of each clause, in order.  Returns why it cannot be used, or NULL. */
static const char *
add_key(Shape *shape, int number, Node *clause)
{
	KeyColumn *key = &shape->search->columns[number];
	Relation index = shape->index;
	const OpExpr *op = (OpExpr *) clause;
	Node *column;
	int attno;
	int strategy;
	Oid indexed_type;
	Oid key_type;
	Oid comparator;

	if (IsA(clause, ScalarArrayOpExpr))
		return "a key is an array";
	if (IsA(clause, RowCompareExpr))
		return "a key is a row comparison";
	if (!IsA(clause, OpExpr))
		return "a key is a NULL test";
	column = linitial(op->args);
	if (IsA(column, RelabelType))
		column = (Node *) ((RelabelType *) column)->arg;
	attno = castNode(Var, column)->varattno;

	if (!op_in_opfamily(op->opno, index->rd_opfamily[attno - 1]))
		return "a key's operator has left its family since the query started";
	get_op_opfamily_properties(op->opno, index->rd_opfamily[attno - 1], false, &strategy,
							   &indexed_type, &key_type);
	comparator = get_opfamily_proc(index->rd_opfamily[attno - 1], index->rd_opcintype[attno - 1],
								   key_type, BTORDER_PROC);
	key->type = sql_type(key_type);
	if (!OidIsValid(comparator) || !is_built_in(comparator))
		return "a key's comparator is not built in";
	/* Where clocks go forward, a later local time can be an earlier moment. */
	if (comparator == F_TIMESTAMP_CMP_TIMESTAMPTZ || comparator == F_DATE_CMP_TIMESTAMPTZ)
		return "a key converts the indexed values to the time zone, which may reorder them";
	key->collation = op->inputcollid;
	key->order = order_of(comparator, key->collation);
	fmgr_info(comparator, &key->comparator);
	shape->ncolumns = Max(shape->ncolumns, attno);
	return place_key(&shape->columns[attno - 1], number, strategy,
					 index->rd_indoption[attno - 1] & INDOPTION_DESC);
}

static const char *
find_shape(Shape *shape, List *clauses)
{
	const char *reason = NULL;

	if (clauses == NIL)
		return HAS_NO_KEYS;
	for (int i = 0; i < INDEX_MAX_KEYS; i++)
		shape->columns[i] = (KeyedColumn) {NO_KEY, NO_KEY, NO_KEY, false, false};
	for (int i = 0; i < list_length(clauses) && reason == NULL; i++)
		reason = add_key(shape, i, list_nth(clauses, i));
	for (int i = 0; i < shape->ncolumns - 1 && reason == NULL; i++)
	{
		if (shape->columns[i].equal == NO_KEY)
			reason = "a key follows a column that has no equality";
	}
	return reason;
}

static SpecNode *
describe_key(const Shape *shape, int column, int number)
{
	const FormData_pg_attribute *attribute = TupleDescAttr(RelationGetDescr(shape->index), column);
	int16 options = shape->index->rd_indoption[column];

	return LEAF(OP_KEY, Max(number, 0),
				number == NO_KEY ? ORDER_EDGE : shape->search->columns[number].order,
				attribute->attlen, attribute_alignment(attribute), attribute->attbyval,
				(options & INDOPTION_DESC) != 0, (options & INDOPTION_NULLS_FIRST) != 0);
}

/* A range that is open on the side of the column's NULLs must stop short of them. */
static const SpecNode *
describe_bound(const Shape *shape, bool is_start)
{
	List *keys = NIL;
	bool strict = false;

	for (int i = 0; i < shape->ncolumns; i++)
	{
		const KeyedColumn *column = &shape->columns[i];
		bool nulls_first = (shape->index->rd_indoption[i] & INDOPTION_NULLS_FIRST) != 0;
		int number = is_start ? column->start : column->end;

		if (column->equal != NO_KEY)
			number = column->equal;
		if (number != NO_KEY || nulls_first == is_start)
			keys = lappend(keys, describe_key(shape, i, number));
		strict = is_start ? column->strict_start : column->strict_end;
	}
	return node_of_list(OP_BOUND, IMMEDIATES(strict), keys);
}

static const char *
unsupported_scan(const ScanState *node)
{
	if (node->ps.plan->parallel_aware)
		return "the scan is parallel";
	return node->ps.state->es_top_eflags & EXEC_FLAG_BACKWARD ? "the cursor can scroll" : NULL;
}

/* From the plan and not the node, which has no keys if it was started only to be explained. */
Lowered
lower_search(ScanState *node)
{
	IndexNode fields = index_node(node);
	List *clauses = fields.clauses;
	Lowered result = {.reason = unsupported_scan(node)};
	Shape shape = {0};

	if (result.reason != NULL)
		return result;

	shape.index = index_open(fields.index_oid, AccessShareLock);
	shape.search = palloc0(offsetof(Search, columns) + list_length(clauses) * sizeof(KeyColumn));
	shape.search->nkeys = list_length(clauses);
	shape.search->backward = ScanDirectionIsBackward(fields.direction);
	result.reason = find_shape(&shape, clauses);
	if (result.reason == NULL)
		result.spec = NODE(OP_KERNEL, IMMEDIATES(KIND_SEARCH),
						   NODE(OP_SEARCH, IMMEDIATES(shape.search->backward),
								describe_bound(&shape, true), describe_bound(&shape, false)));
	result.frame.search = shape.search;
	index_close(shape.index, AccessShareLock);
	return result;
}
