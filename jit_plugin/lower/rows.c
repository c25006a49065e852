/*
 * The rows that pass between the nodes of a pipeline.  No slot ever holds them: a Var is followed
 * down through the nodes' targets, to a column of the source's row or of a join's inner row.  A
 * computed target is evaluated once, where its node would have, and its value is then used above.
 */
#include "internal.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"

Row *
row_of_input(int input)
{
	Row *row = lowering_allocate(sizeof(Row));

	*row = (Row) {.is_input = true, .input = input};
	return row;
}

Row *
row_held(Lowering *lowering, HeldRow *held)
{
	Row *row = row_of_input(SLOT_OUTER);

	row->held = held;
	row->binding = bind_pointer(lowering, held->slot);
	return row;
}

Row *
row_of_results(Lowering *lowering, const Finished *group)
{
	Row *row = row_of_input(SLOT_INNER);

	row->group = group;
	row->binding = bind_pointer(lowering, group);
	return row;
}

/* The targets read "read" by the Vars of that slot, and a join's read "inner" too. */
Row *
row_of_targets(const List *targets, SpecSlot slot, const Row *read, const Row *inner)
{
	Row *row = lowering_allocate(sizeof(Row));

	*row = (Row) {.targets = targets};
	row->reads[slot] = read;
	row->reads[SLOT_INNER] = inner;
	return row;
}

/* Equal expressions in different scopes read different columns. */
void
enter_scope(Lowering *lowering, const Row *const *scope)
{
	lowering->scope = scope;
	lowering->shared = NIL;
}

/* For the expressions of a node that reads only its outer child. */
void
enter_scope_above(Lowering *lowering, const Row *outer)
{
	enter_scope(lowering, row_of_targets(NIL, SLOT_OUTER, outer, NULL)->reads);
}

static Expr *
target_of(const Row *row, AttrNumber attno)
{
	return list_nth_node(TargetEntry, row->targets, attno - 1)->expr;
}

/* These cost nothing, so they are lowered only if something reads them. */
static bool
is_copied(const Expr *target)
{
	return (IsA(target, Var) && ((const Var *) target)->varattno != 0) || IsA(target, Const);
}

static bool
is_plain_record(const Expr *expr)
{
	return IsA(expr, RowExpr) && ((const RowExpr *) expr)->row_typeid == RECORDOID &&
		   ((const RowExpr *) expr)->args != NIL;
}

/* Its node evaluates every field, and has all their traits, but its value means nothing. */
static Term
unfold_record(Lowering *lowering, RowExpr *record)
{
	const Term *fields = lower_exprs(lowering, record->args);
	Term result = term(hash_of_no_keys(), (Expr *) record);

	for (int i = 0; i < list_length(record->args); i++)
		result.node = NODE(OP_group_hash_add, NULL, result.node,
						   NODE(OP_bool_to_int, NULL, NODE(OP_IS_NULL, NULL, fields[i].node)));
	result.fields = fields;
	return result;
}

/* NULL unless it is made by ROW, here or in the row that is being read. */
const Term *
lower_record_fields(Lowering *lowering, Expr *record)
{
	const Var *var = (const Var *) record;
	const Row *row;

	if (is_plain_record(record))
		return lower_exprs(lowering, ((RowExpr *) record)->args);
	if (!IsA(record, Var) || lowering->scope == NULL || var->varattno <= 0)
		return NULL;
	row = lowering->scope[slot_of(var)];
	if (row == NULL || row->computed == NULL || !is_plain_record(target_of(row, var->varattno)))
		return NULL;
	return row->computed[var->varattno - 1].fields;
}

/*
 * Returns the statements that evaluate whatever could fail, or change, if it were left until it is
 * read.  A later part may hand the row back, so nothing here can be opaque.
 */
List *
row_compute(Lowering *lowering, Row *row)
{
	List *statements = NIL;

	if (row->is_input || row->computed != NULL)
		return NIL;
	enter_scope(lowering, row->reads);
	row->computed = lowering_allocate(sizeof(Term) * Max(list_length(row->targets), 1));
	for (int i = 0; i < list_length(row->targets); i++)
	{
		Expr *target = target_of(row, (AttrNumber) (i + 1));
		Term *value = &row->computed[i];

		if (is_copied(target))
			continue;
		*value = lowering->unfolds_records && is_plain_record(target)
					 ? unfold_record(lowering, (RowExpr *) target)
					 : lower_expr(lowering, target);
		if (is_opaque(value, 1))
			decline(lowering, target, "a column calls a function that must not be called twice");
		/* Targets that each read the last twice are few nodes, but a huge tree to walk. */
		if (value->node->size > SPEC_MAX_NODES)
			*value = decline(lowering, target, TOO_LARGE);
		if (value->node->traits & (SPEC_FALLIBLE | SPEC_COSTLY | SPEC_READS_SETTING))
			statements = lappend(statements, NODE(OP_EVALUATE, NULL, value->node));
	}
	return statements;
}

/* For the node that a pipeline returns its rows from, where opaque calls are allowed. */
Term *
row_lower_targets(Lowering *lowering, const Row *row)
{
	Term *terms;

	enter_scope(lowering, row->reads);
	if (row->computed == NULL)
		return lower_exprs(lowering, target_exprs(row->targets));
	terms = lowering_allocate(sizeof(Term) * list_length(row->targets));
	for (int i = 0; i < list_length(row->targets); i++)
	{
		Expr *target = target_of(row, (AttrNumber) (i + 1));

		terms[i] = is_copied(target) ? lower_expr(lowering, target) : row->computed[i];
	}
	return terms;
}

/* NULL, having declined, for a Var that no row of the scope can answer. */
static const Row *
row_read_by(Lowering *lowering, const Row *const *scope, Var *var)
{
	const Row *row = scope[slot_of(var)];

	if (var->varattno == 0)
		decline(lowering, (Expr *) var, "it has a whole-row reference");
	else if (row == NULL || var_is_old_or_new(var) ||
			 (var->varattno < 0 && !(row->is_input && row->input == SLOT_SCAN)))
		decline(lowering, (Expr *) var, "it reads a row from outside the pipeline");
	else
		return row;
	return NULL;
}

Term
lower_scoped_column(Lowering *lowering, Var *var)
{
	const Row *const *scope = lowering->scope;
	const Row *row = row_read_by(lowering, scope, var);
	Term result;

	if (row == NULL)
		return decline(lowering, (Expr *) var, NULL);
	if (var->varattno < 0)
		return term(LEAF(OP_system_column, -var->varattno), (Expr *) var);
	if (row->held != NULL)
	{
		row->held->last_column = Max(row->held->last_column, var->varattno);
		return term(LEAF(OP_held_column, row->binding, var->varattno), (Expr *) var);
	}
	if (row->is_input)
		return input_column(lowering, row->input, var);
	if (is_copied(target_of(row, var->varattno)))
	{
		lowering->scope = row->reads;
		result = lower_expr(lowering, target_of(row, var->varattno));
		lowering->scope = scope;
	}
	else
		result = row->computed[var->varattno - 1];
	result.expr = (Expr *) var;
	if (result.fields == NULL)
		return result;
	lowering->splits |= lowering->reason == NULL;
	return decline(lowering, (Expr *) var, "a column is a record");
}

typedef struct Flattening
{
	Lowering *lowering;
	const Row *const *scope;
	Subtree *subtree;
	int unrepeatable;
	int room; /* for more targets: one that is read twice is copied twice */
} Flattening;

/* Returns the column's number in the subtree's own slot. */
static AttrNumber
add_matched_column(const Flattening *flattening, const Row *row, AttrNumber attno)
{
	const Lowering *lowering = flattening->lowering;
	Subtree *subtree = flattening->subtree;
	MatchedColumn *column = palloc(sizeof(MatchedColumn));

	if (row->group != NULL)
		*column = (MatchedColumn) {.attno = attno, .group = row->group};
	else if (row->held != NULL)
		*column = (MatchedColumn) {NULL, row->held->slot, row->held->descriptor, attno, NULL};
	else
		*column = (MatchedColumn) {lowering->matches[row->input], NULL,
								   lowering->slots[row->input]->tts_tupleDescriptor, attno, NULL};
	subtree->matched_columns = lappend(subtree->matched_columns, column);
	return (AttrNumber) list_length(subtree->matched_columns);
}

static Node *
flatten(Node *node, Flattening *flattening)
{
	const Row *const *scope = flattening->scope;
	const Row *row;
	Var *var;

	if (flattening->lowering->reason == NULL && (flattening->room < 0 || stack_is_too_deep()))
		flattening->lowering->reason = TOO_LARGE;
	if (node == NULL || flattening->lowering->reason != NULL)
		return node;
	if (IsA(node, Aggref) && scope[SLOT_INNER] != NULL && scope[SLOT_INNER]->group != NULL)
		return (Node *) makeVar(OUTER_VAR,
								add_matched_column(flattening, scope[SLOT_INNER],
												   (AttrNumber) (((Aggref *) node)->aggno + 1)),
								exprType(node), -1, exprCollation(node), 0);
	if (!IsA(node, Var))
	{
		Node *copy = expression_tree_mutator(node, flatten, flattening);

		if (IsA(node, SubPlan))
			subplan_note_copy(flattening->lowering, (SubPlan *) node, (SubPlan *) copy);
		return copy;
	}
	var = (Var *) node;
	row = row_read_by(flattening->lowering, scope, var);
	flattening->room--;
	if (row == NULL)
		return node;
	if (!row->is_input)
	{
		if (!is_copied(target_of(row, var->varattno)) &&
			(row->computed[var->varattno - 1].node->traits & flattening->unrepeatable))
		{
			flattening->lowering->reason = "the interpreter would compute one of its columns again";
			flattening->lowering->splits = true;
		}
		flattening->scope = row->reads;
		node = flatten((Node *) target_of(row, var->varattno), flattening);
		flattening->scope = scope;
		return node;
	}
	if (row->input == SLOT_SCAN)
		return (Node *) makeVar(1, var->varattno, var->vartype, var->vartypmod, var->varcollid, 0);
	return (Node *) makeVar(OUTER_VAR, add_matched_column(flattening, row, var->varattno),
							var->vartype, var->vartypmod, var->varcollid, 0);
}

static TupleTableSlot *
make_matched_slot(const List *columns)
{
	TupleDesc descriptor = CreateTemplateTupleDesc(list_length(columns));

	for (int i = 0; i < list_length(columns); i++)
	{
		const MatchedColumn *column = list_nth(columns, i);

		if (column->group != NULL)
			TupleDescInitEntry(descriptor, (AttrNumber) (i + 1), NULL,
							   column->group->agg->peragg[column->attno - 1].aggref->aggtype, -1,
							   0);
		else
			TupleDescCopyEntry(descriptor, (AttrNumber) (i + 1), column->descriptor, column->attno);
	}
	return MakeSingleTupleTableSlot(descriptor_finish(descriptor), &TTSOpsVirtual);
}

/*
 * The same expression over the pipeline's inputs alone.  It computes any targets again, so it is
 * declined if one of those has a trait that is "unrepeatable".
 */
Expr *
flatten_subtree(Lowering *lowering, Subtree *subtree, Expr *expr, int unrepeatable)
{
	Flattening flattening = {lowering, lowering->scope, subtree, unrepeatable, SPEC_MAX_NODES};

	expr = (Expr *) flatten((Node *) expr, &flattening);
	if (subtree->matched_columns != NIL && lowering->reason == NULL)
		subtree->matched = make_matched_slot(subtree->matched_columns);
	return expr;
}
