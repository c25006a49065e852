/* The proofs of facts.h.  Whatever is not on one of the lists here is taken to be unsafe. */
#include "facts.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_class_d.h"
#include "catalog/pg_proc_d.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "internal.h"
#include "ir_templates/values/fixed.h"

/* The scale of what is always NULL, which agrees with any other. */
#define NO_VALUE (-2)

/* With a greater scale, a product could be rounded, or a cast to a float underflow. */
#define MOST_KNOWN_SCALE 100
#define MOST_BOUNDED_DIGITS 100

#define IS_AMONG(oid, ...) is_among(oid, (const Oid[]) {__VA_ARGS__, InvalidOid})

static bool
is_among(Oid oid, const Oid *list)
{
	while (*list != InvalidOid && *list != oid)
		list++;
	return *list != InvalidOid;
}

Expr *
outer_column(const PlanState *node, AttrNumber attno)
{
	return (Expr *) makeVarFromTargetEntry(OUTER_VAR,
										   list_nth(outer_node(node)->plan->targetlist, attno - 1));
}

/* The nodes that compute the column, or NIL if that is not known. */
static List *
origins_of(const PlanState *node, const Var *var)
{
	const AppendState *append = (const AppendState *) node;
	List *origins = NIL;

	if (var->varattno <= 0 || IsA(node, RecursiveUnionState) || stack_is_too_deep())
		return NIL;
	for (int i = 0; IsA(node, AppendState) && i < append->as_nplans; i++)
		origins = lappend(origins, append->appendplans[i]);
	if (IsA(node, SubqueryScanState))
		return list_make1(((const SubqueryScanState *) node)->subplan);
	if (var->varno == INNER_VAR && innerPlanState(node) != NULL)
		return list_make1(innerPlanState(node));
	return var->varno == OUTER_VAR && outer_node(node) != NULL ? list_make1(outer_node(node))
															   : origins;
}

static const Expr *
column_at(const PlanState *origin, const Var *var)
{
	return list_nth_node(TargetEntry, origin->plan->targetlist, var->varattno - 1)->expr;
}

/* Looks through a domain.  InvalidOid if that has been dropped. */
static Oid
base_type(const Expr *expr, int32 *typmod)
{
	Oid type = exprType((const Node *) expr);

	*typmod = exprTypmod((const Node *) expr);
	if (is_built_in(type))
		return type;
	return type_exists(type) ? getBaseTypeAndTypmod(type, typmod) : InvalidOid;
}

/* InvalidOid unless it is a call or an aggregate. */
static Oid
function_of(const Expr *expr, List **arguments)
{
	switch (nodeTag(expr))
	{
		case T_FuncExpr:
			*arguments = ((const FuncExpr *) expr)->args;
			return ((const FuncExpr *) expr)->funcid;
		case T_OpExpr:
		case T_DistinctExpr:
		case T_NullIfExpr:
			*arguments = ((const OpExpr *) expr)->args;
			return ((const OpExpr *) expr)->opfuncid;
		case T_ScalarArrayOpExpr:
			*arguments = ((const ScalarArrayOpExpr *) expr)->args;
			return ((const ScalarArrayOpExpr *) expr)->opfuncid;
		case T_Aggref:
			*arguments = target_exprs(((const Aggref *) expr)->args);
			return ((const Aggref *) expr)->aggfnoid;
		case T_WindowFunc:
			*arguments = ((const WindowFunc *) expr)->args;
			return ((const WindowFunc *) expr)->winfnoid;
		default:
			return InvalidOid;
	}
}

static int scale_of(const PlanState *node, const Expr *expr, bool bounded);

static int
common_scale(int a, int b)
{
	if (a == NO_VALUE || b == NO_VALUE)
		return Max(a, b);
	return a == b ? a : FIXED_ANY_SCALE;
}

static int
scale_of_call(const PlanState *node, Oid function, const List *arguments, bool bounded)
{
	const Const *places = list_length(arguments) == 2 ? lsecond(arguments) : NULL;
	int left;
	int right;

	if (IS_AMONG(function, F_NUMERIC_INT2, F_NUMERIC_INT4, F_NUMERIC_INT8, F_SUM_INT8))
		return 0;
	if (IS_AMONG(function, F_NUMERIC_UMINUS, F_NUMERIC_ABS, F_ABS_NUMERIC, F_SUM_NUMERIC,
				 F_MIN_NUMERIC, F_MAX_NUMERIC))
		return scale_of(node, linitial(arguments), bounded);
	if (IS_AMONG(function, F_FLOOR_NUMERIC, F_CEIL_NUMERIC, F_ROUND_NUMERIC_INT4,
				 F_TRUNC_NUMERIC_INT4))
	{
		if ((places != NULL && (!IsA(places, Const) || places->constisnull)) ||
			(bounded && scale_of(node, linitial(arguments), true) < 0))
			return FIXED_ANY_SCALE;
		return places != NULL ? Max(DatumGetInt32(places->constvalue), 0) : 0;
	}
	if (!IS_AMONG(function, F_NUMERIC_ADD, F_NUMERIC_SUB, F_NUMERIC_MUL) ||
		(left = scale_of(node, linitial(arguments), bounded)) < 0 ||
		(right = scale_of(node, lsecond(arguments), bounded)) < 0)
		return FIXED_ANY_SCALE;
	return function == F_NUMERIC_MUL ? left + right : Max(left, right);
}

static int
scale_of_choice(const PlanState *node, const List *choices, int scale, bool bounded)
{
	ListCell *cell;

	foreach(cell, choices)
	{
		const Expr *choice = lfirst(cell);

		scale = common_scale(
			scale,
			scale_of(node, IsA(choice, CaseWhen) ? ((const CaseWhen *) choice)->result : choice,
					 bounded));
	}
	return scale;
}

static int
scale_by_kind(const PlanState *node, const Expr *expr, bool bounded)
{
	const Const *constant = (const Const *) expr;
	List *list = NIL;
	Oid function = function_of(expr, &list);
	int scale = NO_VALUE;
	Fixed value;

	switch (nodeTag(expr))
	{
		case T_Var:
			list = origins_of(node, (const Var *) expr);
			for (int i = 0; i < list_length(list) && scale != FIXED_ANY_SCALE; i++)
				scale = common_scale(
					scale, scale_of(list_nth(list, i),
									column_at(list_nth(list, i), (const Var *) expr), bounded));
			return list != NIL ? scale : FIXED_ANY_SCALE;
		case T_Const:
			if (constant->constisnull)
				return NO_VALUE;
			return constant->consttype == NUMERICOID &&
						   specjit_fixed_unpack(constant->constvalue, &value)
					   ? value.scale
					   : FIXED_ANY_SCALE;
		case T_RelabelType:
			return scale_of(node, ((const RelabelType *) expr)->arg, bounded);
		case T_CoalesceExpr:
			return scale_of_choice(node, ((const CoalesceExpr *) expr)->args, NO_VALUE, bounded);
		case T_CaseExpr:
			return scale_of_choice(node, ((const CaseExpr *) expr)->args,
								   scale_of(node, ((const CaseExpr *) expr)->defresult, bounded),
								   bounded);
		default:
			return scale_of_call(node, function, list, bounded);
	}
}

/* If "bounded", the values must also be so short that no arithmetic on them could overflow. */
static int
scale_of(const PlanState *node, const Expr *expr, bool bounded)
{
	int32 typmod;
	int precision;
	int scale;

	if (stack_is_too_deep())
		return FIXED_ANY_SCALE;
	if (base_type(expr, &typmod) != NUMERICOID || typmod < VARHDRSZ)
		scale = scale_by_kind(node, expr, bounded);
	else
	{
		numeric_decode_typmod(typmod, &precision, &scale);
		scale =
			bounded && precision - scale > MOST_BOUNDED_DIGITS ? FIXED_ANY_SCALE : Max(scale, 0);
	}
	return scale > MOST_KNOWN_SCALE ? FIXED_ANY_SCALE : scale;
}

int
numeric_scale_of(const PlanState *node, const Expr *expr)
{
	return Max(scale_of(node, expr, false), FIXED_ANY_SCALE);
}

int
numeric_precision_of(const Expr *expr)
{
	int32 typmod;
	int precision;
	int scale;

	if (base_type(expr, &typmod) != NUMERICOID || typmod < VARHDRSZ)
		return PG_INT32_MAX;
	numeric_decode_typmod(typmod, &precision, &scale);
	return precision - Min(scale, 0);
}

bool
is_own_equality(const Expr *expr, Oid equality)
{
	int32 typmod;
	Oid type = base_type(expr, &typmod);

	return OidIsValid(type) && lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr == equality;
}

static bool
columns_have_own_equality(const PlanState *node, int count, const AttrNumber *columns,
						  const Oid *equalities)
{
	for (int i = 0; i < count; i++)
	{
		if (!is_own_equality(outer_column(node, columns[i]), equalities[i]))
			return false;
	}
	return true;
}

bool
keys_have_own_equality(const PlanState *node)
{
	const Group *group = (const Group *) node->plan;
	const Unique *unique = (const Unique *) node->plan;
	ListCell *cell;

	if (IsA(node, GroupState))
		return columns_have_own_equality(node, group->numCols, group->grpColIdx,
										 group->grpOperators);
	if (IsA(node, UniqueState))
		return columns_have_own_equality(node, unique->numCols, unique->uniqColIdx,
										 unique->uniqOperators);
	if (!IsA(node, AggState))
		return true;
	foreach(cell, lcons(node->plan, list_copy(((const Agg *) node->plan)->chain)))
	{
		const Agg *agg = lfirst(cell);

		if (!columns_have_own_equality(node, agg->numCols, agg->grpColIdx, agg->grpOperators))
			return false;
	}
	return true;
}

/* These never give minus zero.  A unit's results all have one scale, but for a Julian day's. */
static bool
gives_one_form(const Expr *expr)
{
	List *arguments = NIL;
	Oid function = function_of(expr, &arguments);

	if (arguments == NIL)
		return false;
	if (IS_AMONG(function, F_FLOAT8_INT2, F_FLOAT8_INT4, F_FLOAT8_INT8, F_FLOAT8_NUMERIC))
		return true;
	return IS_AMONG(function, F_EXTRACT_TEXT_DATE, F_EXTRACT_TEXT_TIMESTAMP,
					F_EXTRACT_TEXT_TIMESTAMPTZ, F_DATE_PART_TEXT_TIMESTAMP,
					F_DATE_PART_TEXT_TIMESTAMPTZ) &&
		   IsA(linitial(arguments), Const) && !((const Const *) linitial(arguments))->constisnull &&
		   pg_strncasecmp(TextDatumGetCString(((const Const *) linitial(arguments))->constvalue),
						  "j", 1) != 0;
}

bool
values_are_identical(const PlanState *node, const Expr *expr)
{
	int32 typmod;
	const SqlType *type = sql_type(base_type(expr, &typmod));
	List *origins;

	if (type->equality == EQUAL_CALL ||
		((type->traits & TYPE_COLLATED) &&
		 !collation_equates_bytes(exprCollation((const Node *) expr))))
		return false;
	if (type->equality == EQUAL_BPCHAR)
		return typmod >= 0;
	if ((type->equality != EQUAL_NUMERIC && type->equality != EQUAL_FLOAT) ||
		gives_one_form(expr) ||
		(type->equality == EQUAL_NUMERIC && scale_of(node, expr, false) != FIXED_ANY_SCALE))
		return true;
	if (!IsA(expr, Var) || (origins = origins_of(node, (const Var *) expr)) == NIL)
		return false;
	for (int i = 0; i < list_length(origins); i++)
	{
		const Expr *column = column_at(list_nth(origins, i), (const Var *) expr);
		const Expr *first = column_at(linitial(origins), (const Var *) expr);

		/*
		 * Numerics of several origins could have different scales, unless they are the same field.
		 */
		if (!values_are_identical(list_nth(origins, i), column) ||
			(i > 0 && type->equality == EQUAL_NUMERIC &&
			 !(gives_one_form(column) && gives_one_form(first) &&
			   ((const FuncExpr *) column)->funcid == ((const FuncExpr *) first)->funcid &&
			   equal(linitial(((const FuncExpr *) column)->args),
					 linitial(((const FuncExpr *) first)->args)))))
			return false;
	}
	return true;
}

static bool
have_same_types(const List *a, const List *b)
{
	bool same = list_length(a) == list_length(b);

	for (int i = 0; same && i < list_length(a); i++)
		same = exprType(list_nth(a, i)) == exprType(list_nth(b, i)) &&
			   exprCollation(list_nth(a, i)) == exprCollation(list_nth(b, i));
	return same;
}

List *
record_fields(const PlanState *node, const Expr *expr)
{
	List *origins = IsA(expr, Var) ? origins_of(node, (const Var *) expr) : NIL;
	List *fields = NIL;

	if (IsA(expr, RowExpr))
		return ((const RowExpr *) expr)->row_typeid == RECORDOID ? ((const RowExpr *) expr)->args
																 : NIL;
	for (int i = 0; i < list_length(origins); i++)
	{
		List *more = record_fields(list_nth(origins, i),
								   column_at(list_nth(origins, i), (const Var *) expr));

		if (i > 0 && !have_same_types(fields, more))
			return NIL;
		fields = more;
	}
	return fields;
}

const SqlType *
type_by_equality(Oid function, Oid collation)
{
	const SqlType *type = sql_type_of_function(function);

	if (type->equal != function ||
		((type->traits & TYPE_COLLATED) && !collation_equates_bytes(collation)))
		return sql_type(InvalidOid);
	return type;
}

typedef struct Assessment
{
	const PlanState *node;
	Risk risk;
} Assessment;

/* A leakproof function raises no error that depends on its values. */
static bool
never_raises(const PlanState *node, const Expr *expr, Oid function, const List *arguments)
{
	if (IS_AMONG(function, F_NUMERIC_EQ, F_NUMERIC_NE, F_NUMERIC_LT, F_NUMERIC_LE, F_NUMERIC_GT,
				 F_NUMERIC_GE, F_ENUM_EQ, F_ENUM_NE, F_LENGTH_TEXT))
		return true;
	if (function == F_FLOAT8_NUMERIC)
		return !IsA(linitial(arguments), OpExpr) &&
			   scale_of(node, linitial(arguments), true) >= 0 &&
			   exprTypmod(linitial(arguments)) >= 0;
	if (get_func_leakproof(function))
		return arguments == NIL || !type_is_collatable(exprType(linitial(arguments))) ||
			   OidIsValid(exprInputCollation((const Node *) expr));
	return exprType((const Node *) expr) == NUMERICOID &&
		   scale_of_call(node, function, arguments, true) >= 0;
}

static Risk
own_risk(const PlanState *node, const Expr *expr)
{
	List *arguments = NIL;
	Oid function = function_of(expr, &arguments);

	switch (nodeTag(expr))
	{
		case T_Var:
			return ((const Var *) expr)->varattno != 0 ? RISK_NONE : RISK_ANY;
		case T_Param:
			return ((const Param *) expr)->paramkind == PARAM_EXTERN ? RISK_NONE : RISK_ANY;
		case T_RowExpr:
			return ((const RowExpr *) expr)->row_typeid == RECORDOID ? RISK_NONE : RISK_ANY;
		case T_List:
		case T_TargetEntry:
		case T_Const:
		case T_BoolExpr:
		case T_NullTest:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CaseWhen:
		case T_CaseTestExpr:
		case T_CoalesceExpr:
		case T_RelabelType:
			return RISK_NONE;
		default:
			break;
	}
	if (!OidIsValid(function) || !is_built_in(function) || !may_execute(function) ||
		func_volatile(function) != PROVOLATILE_IMMUTABLE)
		return RISK_ANY;
	for (int i = 0; i < list_length(arguments); i++)
	{
		if (!type_exists(exprType(list_nth(arguments, i))))
			return RISK_ANY;
	}
	return never_raises(node, expr, function, arguments) ? RISK_NONE : RISK_ERROR;
}

/* An aggregate's result is a column here.  Its arguments belong to its transition. */
static bool
assess(Node *tree, Assessment *assessment)
{
	if (tree == NULL || IsA(tree, Aggref) || IsA(tree, GroupingFunc) || IsA(tree, WindowFunc))
		return false;
	assessment->risk = stack_is_too_deep()
						   ? RISK_ANY
						   : Max(assessment->risk, own_risk(assessment->node, (Expr *) tree));
	return assessment->risk == RISK_ANY || expression_tree_walker(tree, assess, assessment);
}

Risk
risk_of(const PlanState *node, const void *tree)
{
	Assessment assessment = {node, RISK_NONE};

	(void) assess((Node *) tree, &assessment);
	return assessment.risk;
}

Risk
transition_risk(const AggState *agg, int transno)
{
	const Aggref *aggref = agg->pertrans[transno].aggref;

	return risk_of(&agg->ss.ps, list_make2(aggref->args, aggref->aggfilter));
}

/*
 * The planner can answer a min or a max from an index, by its operator.  A combining aggregate's
 * argument is the partial one's result, which is that of its own.
 */
static bool
aggregate_commutes(const PlanState *node, Oid aggregate, Oid transition, const List *arguments)
{
	HeapTuple row = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate));
	bool is_extreme = OidIsValid(((Form_pg_aggregate) GETSTRUCT(row))->aggsortop);

	if (!OidIsValid(transition))
		transition = ((Form_pg_aggregate) GETSTRUCT(row))->aggtransfn;
	ReleaseSysCache(row);
	return IS_AMONG(transition, F_INT8INC, F_INT8INC_ANY, F_INT8INC_FLOAT8_FLOAT8, F_INT2_SUM,
					F_INT4_SUM, F_INT8PL, F_INT2_AVG_ACCUM, F_INT4_AVG_ACCUM, F_INT4_AVG_COMBINE,
					F_NUMERIC_AVG_ACCUM, F_NUMERIC_ACCUM, F_INT8_AVG_ACCUM, F_INT8_ACCUM,
					F_INT4_ACCUM, F_INT2_ACCUM, F_NUMERIC_AVG_COMBINE, F_NUMERIC_COMBINE,
					F_INT8_AVG_COMBINE, F_NUMERIC_POLY_COMBINE, F_INT2AND, F_INT4AND, F_INT8AND,
					F_INT2OR, F_INT4OR, F_INT8OR, F_INT2XOR, F_INT4XOR, F_INT8XOR) ||
		   (is_extreme && values_are_identical(node, linitial(arguments)));
}

/* With a frame of whole groups of peers, or the whole partition, peers have the same frame. */
bool
window_ignores_ties(const WindowAggState *window)
{
	const int whole = FRAMEOPTION_START_UNBOUNDED_PRECEDING | FRAMEOPTION_END_UNBOUNDED_FOLLOWING;
	int options = ((const WindowAgg *) window->ss.ps.plan)->frameOptions;
	bool by_peers = !(options & FRAMEOPTION_EXCLUSION) &&
					((options & whole) == whole || !(options & FRAMEOPTION_ROWS));
	ListCell *cell;

	foreach(cell, window->funcs)
	{
		const WindowFunc *function = ((const WindowFuncExprState *) lfirst(cell))->wfunc;

		if (!IS_AMONG(function->winfnoid, F_RANK_, F_DENSE_RANK_, F_PERCENT_RANK_, F_CUME_DIST_) &&
			!(function->winagg && by_peers && is_built_in(function->winfnoid) &&
			  aggregate_commutes(&window->ss.ps, function->winfnoid, InvalidOid, function->args) &&
			  risk_of(&window->ss.ps, list_make2(function->args, function->aggfilter)) ==
				  RISK_NONE))
			return false;
	}
	return window->runcondition == NULL &&
		   !(options & (FRAMEOPTION_START_OFFSET | FRAMEOPTION_END_OFFSET));
}

bool
transition_commutes(const AggState *agg, int transno)
{
	const AggStatePerTransData *pertrans = &agg->pertrans[transno];
	const Aggref *aggref = pertrans->aggref;

	if (!is_built_in(aggref->aggfnoid) || aggref->aggdistinct != NIL || aggref->aggorder != NIL)
		return false;
	return aggregate_commutes(&agg->ss.ps, aggref->aggfnoid, pertrans->transfn_oid,
							  target_exprs(aggref->args));
}

/* A sort leaves no choice if each argument is a key of it, or a constant. */
bool
transition_ignores_order(const AggState *agg, int transno)
{
	const Aggref *aggref = agg->pertrans[transno].aggref;
	ListCell *cell;

	if (aggref->aggdistinct == NIL && aggref->aggorder == NIL)
		return transition_commutes(agg, transno);
	if (aggref->aggfnoid == F_COUNT_ANY)
		return true;
	foreach(cell, list_concat_copy(aggref->aggdistinct, aggref->aggorder))
	{
		SortGroupClause *clause = lfirst(cell);

		if (!is_own_equality((Expr *) get_sortgroupclause_expr(clause, aggref->args), clause->eqop))
			return false;
	}
	foreach(cell, aggref->args)
	{
		const TargetEntry *argument = lfirst(cell);

		if (!IsA(argument->expr, Const) &&
			(argument->ressortgroupref == 0 || !values_are_identical(&agg->ss.ps, argument->expr)))
			return false;
	}
	return aggref->aggkind == AGGKIND_NORMAL || is_built_in(aggref->aggfnoid);
}

static bool
is_key(const PlanState *node, AttrNumber attno)
{
	const Agg *agg = (const Agg *) node->plan;
	const Group *group = (const Group *) node->plan;

	for (int i = 0; i < (IsA(agg, Agg) ? agg->numCols : group->numCols); i++)
	{
		if ((IsA(agg, Agg) ? agg->grpColIdx : group->grpColIdx)[i] == attno)
			return true;
	}
	return false;
}

/* A parent's primary key is not unique among its children, though the parser takes it to be. */
static bool
reads_inherited_table(const EState *estate)
{
	ListCell *cell;

	foreach(cell, estate->es_range_table)
	{
		const RangeTblEntry *entry = lfirst(cell);

		if (entry->rtekind == RTE_RELATION && entry->inh && entry->relkind == RELKIND_RELATION)
			return true;
	}
	return false;
}

/*
 * Outside the aggregates, columns come from a group's first row.  Each is a key, or depends on one.
 */
static bool
reads_lookalike(Node *tree, const PlanState *node)
{
	if (tree == NULL || IsA(tree, Aggref) || IsA(tree, GroupingFunc))
		return tree != NULL && IsA(tree, Aggref) &&
			   reads_lookalike((Node *) ((Aggref *) tree)->aggdirectargs, node);
	if (IsA(tree, Var))
		return !values_are_identical(node, (Expr *) tree) ||
			   (!is_key(node, ((Var *) tree)->varattno) && reads_inherited_table(node->state));
	return expression_tree_walker(tree, reads_lookalike, (void *) node);
}

bool
first_row_is_unseen(const PlanState *node)
{
	return keys_have_own_equality(node) &&
		   !reads_lookalike((Node *) list_make2(node->plan->targetlist, node->plan->qual), node);
}
