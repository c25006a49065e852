/*
 * gdb's interface for compiled code: a list of objects in memory, which it reads from a process or
 * from a core file.  Keeping it costs so little that jit_debugging_support is not consulted.
 */
#include "debugger.h"

typedef enum DebuggerAction
{
	DEBUGGER_ADD = 1,
	DEBUGGER_REMOVE
} DebuggerAction;

typedef struct DebuggerList
{
	uint32 version;
	uint32 action;
	DebuggerEntry *subject;
	DebuggerEntry *first;
} DebuggerList;

/* gdb looks for these two names, and sets a breakpoint on the function. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern DebuggerList __jit_debug_descriptor;
extern void __jit_debug_register_code(void);

DebuggerList __jit_debug_descriptor = {.version = 1};

pg_noinline void
__jit_debug_register_code(void)
{
	__asm__ volatile("" ::: "memory");
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void
notify(DebuggerAction action, DebuggerEntry *entry)
{
	__jit_debug_descriptor.action = action;
	__jit_debug_descriptor.subject = entry;
	__jit_debug_register_code();
}

void
debugger_announce(DebuggerEntry *entry, const char *object, size_t size)
{
	*entry = (DebuggerEntry) {.next = __jit_debug_descriptor.first, .object = object, .size = size};
	if (entry->next != NULL)
		entry->next->previous = entry;
	__jit_debug_descriptor.first = entry;
	notify(DEBUGGER_ADD, entry);
}

void
debugger_retract(DebuggerEntry *entry)
{
	if (entry->next != NULL)
		entry->next->previous = entry->previous;
	if (entry->previous != NULL)
		entry->previous->next = entry->next;
	else
		__jit_debug_descriptor.first = entry->next;
	notify(DEBUGGER_REMOVE, entry);
}
