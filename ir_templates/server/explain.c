/* The server's three hooks for an option of EXPLAIN: to read it, to check it, and to print it. */
#include "explain.h"

#if PG_VERSION_NUM >= 180000

#include "commands/defrem.h"
#include "utils/formatting.h"

static const ExplainOption *added;
static int extension_id;
static explain_validate_options_hook_type next_validate;
static explain_per_node_hook_type next_per_node;

static void
read_option(ExplainState *state, DefElem *option, ParseState *parse_state)
{
	static bool values[] = {false, true};

	SetExplainExtensionState(state, extension_id, &values[defGetBoolean(option)]);
}

static void
validate(ExplainState *state, List *options, ParseState *parse_state)
{
	const bool *given = GetExplainExtensionState(state, extension_id);

	if (next_validate != NULL)
		next_validate(state, options, parse_state);
	if (given == NULL || !*given)
		return;
	if (!state->analyze)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("EXPLAIN option %s requires ANALYZE",
							   asc_toupper(added->name, strlen(added->name)))));
	added->on_request();
}

static void
per_node(PlanState *node, List *ancestors, const char *relationship, const char *plan_name,
		 ExplainState *state)
{
	const bool *given = GetExplainExtensionState(state, extension_id);

	if (next_per_node != NULL)
		next_per_node(node, ancestors, relationship, plan_name, state);
	if (state->analyze && *(given != NULL ? given : added->is_default))
		added->print_node(node, state);
}

void
explain_add_option(const ExplainOption *option)
{
	added = option;
	extension_id = GetExplainExtensionId(option->name);
#if PG_VERSION_NUM >= 190000
	RegisterExtensionExplainOption(option->name, read_option, GUCCheckBooleanExplainOption);
#else
	RegisterExtensionExplainOption(option->name, read_option);
#endif
	next_validate = explain_validate_options_hook;
	explain_validate_options_hook = validate;
	next_per_node = explain_per_node_hook;
	explain_per_node_hook = per_node;
}

#else

void
explain_add_option(const ExplainOption *option)
{
}

#endif
