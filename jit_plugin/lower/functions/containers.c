/*
 * The operators of arrays and ranges.  They have templates where elements can be compared as
 * integers or as bytes.  A function here returns NULL for any other, which is then called.
 */
#include "jit_plugin/lower/internal.h"

#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

/* NULL unless its elements are equal when their integers or their bytes are. */
static const SqlType *
element_type(const Term *array, Oid collation)
{
	const SqlType *type = sql_type(get_element_type(array->type));

	if (type->equality == EQUAL_CALL || type->equality == EQUAL_FLOAT ||
		type->equality == EQUAL_NUMERIC ||
		((type->traits & TYPE_COLLATED) && !collation_equates_bytes(collation)))
		return NULL;
	return type;
}

const SpecNode *
lower_array_search(Lowering *lowering, const ScalarArrayOpExpr *expr, const Term *operands)
{
	const SqlType *type = element_type(&operands[1], expr->inputcollid);
	const SpecNode *value;

	if (type == NULL || !tests_equality(expr->opfuncid, expr->inputcollid, expr->useOr) ||
		(!type->byval && expr->opfuncid != type->equal && expr->opfuncid != type->unequal))
		return NULL;
	value = type->byval ? NODE(OP_int_datum, NULL, as(lowering, operands[0], SPEC_INT))
						: as(lowering, operands[0], SPEC_DATUM);
	return NODE(OP_array_has, IMMEDIATES(bind_pointer(lowering, type)), datum_or_zero(value),
				NODE(OP_IS_NULL, NULL, value), operands[1].node);
}

static const SpecNode *
lower_arrays(Lowering *lowering, Oid collation, const Term *whole, const Term *part, bool any)
{
	const SqlType *type = element_type(whole, collation);

	if (type == NULL)
		return NULL;
	return NODE(OP_array_includes, IMMEDIATES(bind_pointer(lowering, type), any), whole->node,
				part->node);
}

static const SpecNode *
lower_range(Lowering *lowering, const Term *whole, const Term *part, bool any)
{
	bool is_narrow = whole->type == INT4RANGEOID || whole->type == DATERANGEOID;
	Width width = is_narrow ? WIDTH_INT4 : WIDTH_INT8;

	if (!is_narrow && whole->type != INT8RANGEOID && whole->type != TSRANGEOID &&
		whole->type != TSTZRANGEOID)
		return NULL;
	if (part->type == whole->type)
		return NODE(OP_range_includes, IMMEDIATES(width, any), whole->node, part->node);
	if (native_type(part->type) != SPEC_INT)
		return NULL;
	return NODE(OP_range_has, IMMEDIATES(width), whole->node, as(lowering, *part, SPEC_INT));
}

const SpecNode *
lower_container_function(Lowering *lowering, Oid function, Oid collation, const Term *arguments,
						 Term *result)
{
	switch (function)
	{
		case F_ARRAYCONTAINS:
		case F_ARRAYOVERLAP:
			return lower_arrays(lowering, collation, &arguments[0], &arguments[1],
								function == F_ARRAYOVERLAP);
		case F_ARRAYCONTAINED:
			return can_be_swapped(arguments)
					   ? lower_arrays(lowering, collation, &arguments[1], &arguments[0], false)
					   : NULL;
		case F_RANGE_CONTAINS:
		case F_RANGE_CONTAINS_ELEM:
		case F_RANGE_OVERLAPS:
			return lower_range(lowering, &arguments[0], &arguments[1],
							   function == F_RANGE_OVERLAPS);
		case F_RANGE_CONTAINED_BY:
		case F_ELEM_CONTAINED_BY_RANGE:
			return can_be_swapped(arguments)
					   ? lower_range(lowering, &arguments[1], &arguments[0], false)
					   : NULL;
		default:
			return NULL;
	}
}
