/*
 * The slots that a kernel reads, and their layouts.  A layout is part of the spec, so only the
 * columns up to the last that is read are described, and like ones are run together.
 */
#include "internal.h"

#include "access/tupdesc_details.h"
#include "nodes/makefuncs.h"

#include "ir_templates/operators/deform.h"

/*
 * Each wanted column is straight-line code, which takes time to compile.  With more than this, the
 * server's loop deforms.
 */
#define MAX_WANTED_COLUMNS 100

/* The slot in which a node returns its rows, if it is always the same one. */
TupleTableSlot *
output_slot(PlanState *node)
{
	if (node == NULL || node->ps_ProjInfo != NULL)
		return NULL;
	switch (nodeTag(node))
	{
		case T_SeqScanState:
		case T_IndexScanState:
		case T_BitmapHeapScanState:
		case T_SampleScanState:
		case T_TidScanState:
		case T_TidRangeScanState:
		case T_CteScanState:
		case T_FunctionScanState:
		case T_WorkTableScanState:
			return ((ScanState *) node)->ss_ScanTupleSlot;
		case T_SortState:
		case T_IncrementalSortState:
		case T_MaterialState:
		case T_HashState:
			return node->ps_ResultTupleSlot;
		default:
			return NULL;
	}
}

/*
 * A kernel keeps what it deforms to itself.  Where one row meets many others, the server's way of
 * deforming it once, into the slot, is better; those inputs are left unknown here.
 */
void
inputs_find_slots(Lowering *lowering)
{
	PlanState *node = lowering->node;

	if (IsA(node, HashJoinState) || IsA(node, NestLoopState))
		lowering->slots[SLOT_INNER] = output_slot(innerPlanState(node));
	if (IsA(node, HashJoinState) || IsA(node, ResultState))
		lowering->slots[SLOT_OUTER] = output_slot(outer_node(node));
	if (IsA(node, AggState) && lowering->frame.agg != NULL)
		lowering->slots[SLOT_OUTER] = output_slot(outer_node(node));
	if (IsA(node, WindowAggState))
		lowering->slots[SLOT_OUTER] = ((ScanState *) node)->ss_ScanTupleSlot;
	if (node->scanopsset && node->scanopsfixed && outerPlanState(node) == NULL)
		lowering->slots[SLOT_SCAN] = ((ScanState *) node)->ss_ScanTupleSlot;
	if (IsA(node, BitmapHeapScanState))
		lowering->slots[SLOT_SCAN] = ((ScanState *) node)->ss_ScanTupleSlot;
}

SpecSlot
slot_of(const Var *var)
{
	if (var->varno == INNER_VAR)
		return SLOT_INNER;
	return var->varno == OUTER_VAR ? SLOT_OUTER : SLOT_SCAN;
}

/* A column that no longer matches its table is an error that the interpreter's check raises. */
Term
input_column(Lowering *lowering, int input, Var *var)
{
	lowering->columns[input] = bms_add_member(lowering->columns[input], var->varattno);
	return term(LEAF(OP_COLUMN, input, var->varattno), (Expr *) var);
}

Term
lower_column(Lowering *lowering, Var *var)
{
	if (lowering->scope != NULL)
		return lower_scoped_column(lowering, var);
	if (var->varattno <= 0 || var_is_old_or_new(var))
		return lower_interpreted(lowering, (Expr *) var);
	return input_column(lowering, slot_of(var), var);
}

Term
lower_attribute(Lowering *lowering, int varno, TupleDesc descriptor, AttrNumber attno)
{
	const FormData_pg_attribute *column = TupleDescAttr(descriptor, attno - 1);

	return lower_expr(lowering, (Expr *) makeVar(varno, attno, column->atttypid, column->atttypmod,
												 column->attcollation, 0));
}

static bool
note_columns(Node *node, Lowering *lowering)
{
	if (node == NULL || IsA(node, Aggref) || IsA(node, WindowFunc) || IsA(node, GroupingFunc))
		return false;
	if (IsA(node, Var) && ((Var *) node)->varattno > 0)
	{
		SpecSlot slot = slot_of((Var *) node);

		lowering->columns[slot] = bms_add_member(lowering->columns[slot], ((Var *) node)->varattno);
		lowering->interprets[slot] = true;
	}
	return expression_tree_walker(node, note_columns, lowering);
}

/* The interpreter will read these columns from their slots, so the kernel deforms into those. */
void
inputs_note_interpreted(Lowering *lowering, Node *tree)
{
	if (lowering->scope == NULL)
		note_columns(tree, lowering);
}

int
attribute_alignment(const FormData_pg_attribute *attribute)
{
	switch (attribute->attalign)
	{
		case TYPALIGN_CHAR:
			return 1;
		case TYPALIGN_SHORT:
			return ALIGNOF_SHORT;
		case TYPALIGN_INT:
			return ALIGNOF_INT;
		default:
			return ALIGNOF_DOUBLE;
	}
}

static InputLayout *
make_layout(const TupleTableSlot *slot, int natts)
{
	TupleDesc descriptor = slot->tts_tupleDescriptor;
	const AttrMissing *missing = descriptor->constr != NULL ? descriptor->constr->missing : NULL;
	InputLayout *layout =
		palloc0(offsetof(InputLayout, attributes) + natts * sizeof(AttributeLayout));

	layout->ops = slot->tts_ops;
	layout->descriptor = descriptor;
	for (int i = 0; i < natts; i++)
	{
		AttributeLayout *attribute = &layout->attributes[i];

		attribute->length = TupleDescAttr(descriptor, i)->attlen;
		attribute->align = (int16) attribute_alignment(TupleDescAttr(descriptor, i));
		attribute->byval = TupleDescAttr(descriptor, i)->attbyval;
		attribute->has_default = missing != NULL && missing[i].am_present;
		if (attribute->has_default)
			attribute->default_value = missing[i].am_value;
	}
	return layout;
}

static bool
same_shape(const AttributeLayout *a, const AttributeLayout *b)
{
	return a->length == b->length && a->align == b->align && a->byval == b->byval &&
		   a->has_default == b->has_default;
}

static const SpecNode *
describe_tuple(Lowering *lowering, int slot, SpecFormat format, int natts)
{
	const InputLayout *layout = make_layout(lowering->slots[slot], natts);
	List *runs = NIL;

	for (int start = 0, end = 0; start < natts; start = end)
	{
		const AttributeLayout *first = &layout->attributes[start];

		while (end < natts && same_shape(first, &layout->attributes[end]))
			end++;
		runs = lappend(runs, LEAF(OP_ATTRIBUTES, end - start, first->length, first->align,
								  first->byval, first->has_default));
	}
	return node_of_list(OP_INPUT, IMMEDIATES(slot, format, bind_pointer(lowering, layout)), runs);
}

static SpecFormat
choose_format(const Lowering *lowering, int slot, int natts)
{
	const TupleTableSlot *source = lowering->slots[slot];
	int wanted = lowering->interprets[slot] ? natts : bms_num_members(lowering->columns[slot]);

	if (source == NULL || source->tts_tupleDescriptor == NULL ||
		!(lowering->node->state->es_jit_flags & PGJIT_DEFORM) || wanted > MAX_WANTED_COLUMNS ||
		natts > source->tts_tupleDescriptor->natts)
		return FORMAT_DEFORMED;
	if (slot >= SLOT_COUNT)
		return FORMAT_TUPLE;
	if (lowering->by_page)
		return FORMAT_PAGE;
	if (TTS_IS_BUFFERTUPLE(source) || TTS_IS_HEAPTUPLE(source))
		return FORMAT_HEAP;
	return TTS_IS_MINIMALTUPLE(source) ? FORMAT_MINIMAL : FORMAT_DEFORMED;
}

static List *
describe_page(Lowering *lowering)
{
	int natts = Max(bms_prev_member(lowering->columns[SLOT_SCAN], -1), 0);

	if (choose_format(lowering, SLOT_SCAN, natts) == FORMAT_DEFORMED)
	{
		lowering->reason = CANNOT_DEFORM;
		return NIL;
	}
	lowering->frame.page.share_read =
		natts / (lowering->slots[SLOT_SCAN]->tts_tupleDescriptor->natts + 1.0);
	return list_make1((void *) describe_tuple(lowering, SLOT_SCAN, FORMAT_PAGE, natts));
}

/* The start of a kernel: its inputs, and then the filling of slots that the interpreter reads. */
List *
inputs_describe(Lowering *lowering)
{
	List *inputs = NIL;
	List *fills = NIL;

	if (lowering->by_page)
		inputs = describe_page(lowering);
	for (int slot = lowering->by_page ? SLOT_COUNT : 0; slot < SPEC_MAX_INPUTS; slot++)
	{
		int natts = bms_prev_member(lowering->columns[slot], -1);
		SpecFormat format;

		if (natts <= 0)
			continue;
		format = choose_format(lowering, slot, natts);
		if (format == FORMAT_DEFORMED)
		{
			if (slot >= SLOT_COUNT)
				lowering->reason = CANNOT_DEFORM;
			inputs = lappend(inputs, LEAF(OP_INPUT, slot, format, 0));
			continue;
		}
		inputs = lappend(inputs, (void *) describe_tuple(lowering, slot, format, natts));
		if (lowering->interprets[slot])
			fills = lappend(fills, LEAF(OP_FILL, slot));
	}
	return list_concat(inputs, fills);
}
