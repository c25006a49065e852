/*
 * Deciding who runs a COPY TO.  The server's COPY has no hook on its rows, and keeps its
 * destination and its count to itself, so a command is either all ours or all the server's.  Ours
 * takes the place of standard_ProcessUtility.  The hook of a library that was loaded earlier calls
 * that function directly, so with such a hook every command is the server's.
 *
 * copy_run.c takes the command's steps.  copy_writer.c makes its bytes, with
 * pipeline/sinks/encode.c where there is a kernel, and copy_stream.c sends them.
 */
#include "postgres.h"

#include "copy_command.h"

#include "access/xact.h"
#include "catalog/pg_authid_d.h"
#include "miscadmin.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/acl.h"

#include "copy_run.h"
#include "jit_plugin/base/settings.h"
#include "provider.h"

static ProcessUtility_hook_type next_utility_hook;
static bool is_installed;

static bool
is_wanted(const Node *node)
{
	return IsA(node, CopyStmt) && !((const CopyStmt *) node)->is_from && settings.enable_copy &&
		   jit_above_cost >= 0 && jit_expressions && provider_is_active();
}

/* Does an option, such as FORCE_QUOTE, name a column that the command's own list leaves out? */
static bool
names_other_columns(const CopyStmt *statement)
{
	ListCell *cell;

	foreach(cell, statement->options)
	{
		const Node *argument = lfirst_node(DefElem, cell)->arg;

		if (statement->attlist != NIL && argument != NULL && IsA(argument, List) &&
			list_difference((const List *) argument, statement->attlist) != NIL)
			return true;
	}
	return false;
}

/* Such as JSON, from 19.  Before that the server refuses it. */
static bool
names_other_format(const CopyStmt *statement)
{
	ListCell *cell;

	foreach(cell, statement->options)
	{
		const DefElem *option = lfirst_node(DefElem, cell);
		const char *format;

		if (strcmp(option->defname, "format") != 0)
			continue;
		format = option->arg != NULL && IsA(option->arg, String) ? strVal(option->arg) : "";
		if (strcmp(format, "text") != 0 && strcmp(format, "csv") != 0 &&
			strcmp(format, "binary") != 0)
			return true;
	}
	return false;
}

static const char *
reason_in_options(const CopyStmt *statement)
{
	if (names_other_columns(statement))
		return "an option names a column that is not copied";
	return names_other_format(statement) ? "the format is not text, CSV or binary" : NULL;
}

/* What can be told without looking up a name.  Some of these the server goes on to refuse. */
static const char *
reason_to_decline(const CopyStmt *statement)
{
	if (next_utility_hook != NULL)
		return "a library that is listed before specjit in shared_preload_libraries has a utility "
			   "hook";
	if (statement->is_program)
		return "it writes to a program";
	if (statement->filename == NULL && whereToSendOutput != DestRemote)
		return "there is no client";
	if (statement->filename != NULL &&
		(!is_absolute_path(statement->filename) ||
		 !has_privs_of_role(GetUserId(), ROLE_PG_WRITE_SERVER_FILES)))
		return "the file may not be written";
	if (IsInParallelMode())
		return "it is inside a parallel query";
	return reason_in_options(statement);
}

const char *
copy_command_obstacle(const CopyStmt *statement, bool minds_settings)
{
	if (!minds_settings)
		return reason_in_options(statement);
	if (provider_obstacle() != NULL)
		return provider_obstacle();
	if (!is_installed)
		return "COPY is compiled only if specjit is in shared_preload_libraries";
	if (!is_wanted((const Node *) statement))
		return settings.enable_copy ? "jit_above_cost disables JIT" : "specjit.enable_copy is off";
	return reason_to_decline(statement);
}

/* False if the server is to run it.  Otherwise does all that standard_ProcessUtility would. */
static bool
try_copy(PlannedStmt *plan, const char *text, QueryEnvironment *environment,
		 QueryCompletion *completion)
{
	const char *reason = reason_to_decline(castNode(CopyStmt, plan->utilityStmt));
	uint64 rows = 0;

	check_stack_depth();
	if (reason == NULL)
		reason = copy_run(plan, text, environment, true, &rows);
	if (reason != NULL)
	{
		ereport(DEBUG1, (errmsg_internal("specjit leaves this COPY to the server: %s", reason)));
		return false;
	}
	if (completion != NULL)
		SetQueryCompletion(completion, CMDTAG_COPY, rows);
	CommandCounterIncrement();
	return true;
}

static void
process_utility(PlannedStmt *plan, const char *text, bool read_only, ProcessUtilityContext context,
				ParamListInfo parameters, QueryEnvironment *environment, DestReceiver *dest,
				QueryCompletion *completion)
{
	if (is_wanted(plan->utilityStmt) && try_copy(plan, text, environment, completion))
		return;
	(next_utility_hook != NULL ? next_utility_hook : standard_ProcessUtility)(
		plan, text, read_only, context, parameters, environment, dest, completion);
}

void
copy_command_install(void)
{
	is_installed = true;
	next_utility_hook = ProcessUtility_hook;
	ProcessUtility_hook = process_utility;
}
