/* Telling gdb about code that is in no file that it can open. */
#ifndef SPECJIT_DEBUGGER_H
#define SPECJIT_DEBUGGER_H

#include "postgres.h"

/* gdb's JIT interface fixes this layout. */
typedef struct DebuggerEntry
{
	struct DebuggerEntry *next;
	struct DebuggerEntry *previous;
	const char *object;
	uint64 size;
} DebuggerEntry;

/* The entry and the object, whose addresses are the real ones, must last until it is retracted. */
extern void debugger_announce(DebuggerEntry *entry, const char *object, size_t size);
extern void debugger_retract(DebuggerEntry *entry);

#endif
