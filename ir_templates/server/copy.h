/* Differences between the supported servers' COPY commands, behind names. */
#ifndef SPECJIT_SERVER_COPY_H
#define SPECJIT_SERVER_COPY_H

#include "executor.h"

#include "commands/copy.h"
#include "parser/parse_node.h"

#if PG_VERSION_NUM >= 190000
#define COPY_IS_BINARY(options) ((options)->format == COPY_FORMAT_BINARY)
#define COPY_IS_CSV(options) ((options)->format == COPY_FORMAT_CSV)
#else
#define COPY_IS_BINARY(options) ((options)->binary)
#define COPY_IS_CSV(options) ((options)->csv_mode)
#endif

/*
 * Raises the server's error unless the user may read those columns of the table, which is the only
 * item in the parse state's range table.  ExecutorCheckPerms_hook is asked too.
 */
static inline void
check_select_privilege(ParseState *state, ParseNamespaceItem *table, Bitmapset *columns)
{
#if PG_VERSION_NUM >= 160000
	table->p_perminfo->requiredPerms = ACL_SELECT;
	table->p_perminfo->selectedCols = columns;
	ExecCheckPermissions(state->p_rtable, state->p_rteperminfos, true);
#else
	table->p_rte->requiredPerms = ACL_SELECT;
	table->p_rte->selectedCols = columns;
	ExecCheckRTPerms(state->p_rtable, true);
#endif
}

#endif
