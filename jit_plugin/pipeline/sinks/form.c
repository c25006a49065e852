/*
 * A node that the library runs, and that takes tuples, as a sink.  The kernel forms each row's
 * tuple, unless a bounded sort's cutoff shows that the row is not wanted.
 */
#include "jit_plugin/owned/sort/sort.h"
#include "jit_plugin/pipeline/draft.h"

static Taker *
taker_of(const PlanState *node)
{
	return hook_owner(node, RANK_OWN);
}

static Part *
match(Execution *execution, PlanState *node, const Part *parent)
{
	if ((!IsA(node, SortState) && !IsA(node, IncrementalSortState)) ||
		!node_has_hook(node, RANK_OWN) || taker_of(node)->intake == NULL)
		return NULL;
	return part_create(execution, node, &form_sink, sizeof(Part));
}

static const SpecNode *
lower_cutoff(Lowering *lowering, const Taker *taker)
{
	const SortKey *key = taker->leader;
	Term value = lower_attribute(lowering, OUTER_VAR, taker->layout.descriptor,
								 (AttrNumber) (key->column + 1));
	bool is_inline = orders_numbers(key->order);

	return NODE(
		OP_CONTEND, NULL,
		NODE(OP_COALESCE, NULL,
			 NODE(OP_beats_cutoff,
				  IMMEDIATES(bind_pointer(lowering, taker->intake),
							 is_inline ? key->order : ORDER_CALL, is_inline ? key->length : 0),
				  as(lowering, value, SPEC_DATUM)),
			 LEAF(OP_flag, bind_pointer(lowering, &taker->intake->admits_null))));
}

static void
lower(Draft *draft, Link *link)
{
	Lowering *lowering = &draft->lowering;
	Taker *taker = taker_of(link->part->node);
	Formed *formed = &taker->intake->formed;

	if (draft->is_stored && !draft->pipeline->first_source->kind->filters)
		lowering->reason = ALREADY_TUPLES;
	if (formed->buffer == NULL)
		formed->buffer = palloc(sizeof(FormBuffer));
	enter_scope_above(lowering, draft_take_row(draft));
	draft_add(draft, draft_expect_flag(draft, &link->ready));
	if (taker->leader != NULL)
		draft_add(draft, lower_cutoff(lowering, taker));
	draft_add(draft, draft->is_stored ? draft_form(draft, formed)
									  : lower_form(lowering, taker->layout.descriptor, formed));
	draft_add(draft,
			  NODE(OP_EXPECT, NULL, LEAF(OP_intake_add, bind_pointer(lowering, taker->intake))));
}

const PartKind form_sink = {
	.name = "sort",
	.site = {"form", NULL, 2},
	.role = ROLE_SINK,
	.kernel = KIND_FORM,
	.match = match,
	.lower = lower,
};
