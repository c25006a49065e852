/* This backend's supervisor processes: starting them, and collecting them the moment they end. */
#ifndef SPECJIT_CHILDREN_H
#define SPECJIT_CHILDREN_H

#include "postgres.h"

#include <signal.h>

#include "lib/ilist.h"

typedef struct Child
{
	volatile sig_atomic_t ended;
	volatile int status; /* as from waitpid once it has ended, or -1 if that is not known */

	/* Private to children.c. */
	pid_t pid;
	dlist_node link;
} Child;

/*
 * Runs a program with these as its three standard descriptors; -1 stands for /dev/null.  Returns an
 * errno, or 0.  The Child must then stay where it is until it has ended.
 */
extern int child_start(Child *child, char **arguments, const int descriptors[3]);

/* Never waits. */
extern bool child_has_ended(Child *child);

#endif
