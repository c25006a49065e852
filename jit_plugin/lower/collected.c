/*
 * The transitions of aggregates that collect their values, and the test for a DISTINCT's repeats.
 * Several values are joined into one member a field at a time, so that no record is made.
 */
#include "collectors.h"

#include "internal.h"

/* For a template that is strict, and must be given NULLs too. */
const SpecNode *
datum_or_zero(const SpecNode *datum)
{
	return NODE(OP_COALESCE, NULL, datum, NODE(OP_int_datum, NULL, hash_of_no_keys()));
}

static const SpecNode *
join_next(Lowering *lowering, const SpecNode *joined, int binding, int number, Term field)
{
	return NODE(OP_join_field, IMMEDIATES(binding, number), joined,
				datum_or_zero(as(lowering, field, SPEC_DATUM)), NODE(OP_IS_NULL, NULL, field.node));
}

/* The record is never made. */
const SpecNode *
lower_collected_record(Lowering *lowering, Collector *collector, const Term *fields)
{
	int binding = bind_pointer(lowering, collector);
	const SpecNode *joined = LEAF(OP_BOOL, true);

	for (int i = 0; i < list_length(collector->fields); i++)
		joined = join_next(lowering, joined, binding, i, fields[i]);
	return NODE(OP_collect_joined, IMMEDIATES(binding), joined);
}

const SpecNode *
lower_collected_value(Lowering *lowering, Collector *collector, Term value)
{
	const Contents *contents = &collector->contents;
	const SpecNode *datum = as(lowering, value, SPEC_DATUM);

	if (contents->purpose == TO_RANK)
		return NODE(OP_collect_ranked,
					IMMEDIATES(bind_pointer(lowering, collector), contents->type->order,
							   contents->type->length, contents->scale),
					datum);
	if (contents->purpose == TO_FIND_MODE || collector->row != NULL)
		return NULL;
	return NODE(OP_collect_member,
				IMMEDIATES(bind_pointer(lowering, collector), contents->type->member), datum);
}

/* True for arguments that the group has had.  The filter is added to the lowering's. */
const SpecNode *
lower_repeats(Lowering *lowering, AggState *agg, int transno, const Term *arguments)
{
	const List *targets = agg->pertrans[transno].aggref->args;
	Collector *filter = repeat_filter_create(agg, transno);
	int binding = bind_pointer(lowering, filter);
	const SpecNode *joined = LEAF(OP_BOOL, true);

	*lowering->repeat_filters = lappend(*lowering->repeat_filters, filter);
	for (int i = 0, number = 0; i < list_length(targets); i++)
	{
		if (!IsA(list_nth_node(TargetEntry, targets, i)->expr, Const))
			joined = join_next(lowering, joined, binding, number++, arguments[i]);
	}
	return NODE(OP_member_repeats, IMMEDIATES(binding), joined);
}
