/* What a kernel returns.  The compiler includes this too, so it needs no server header. */
#ifndef SPECJIT_STATUS_H
#define SPECJIT_STATUS_H

/* A page's kernel goes on while rows are rejected, dropped or aggregated, and reports on the one it
 * stops at. */
typedef enum KernelStatus
{
	KERNEL_NULL_KEY = -4,		  /* a join's outer row has a key that is NULL */
	KERNEL_LATER_BATCH = -3,	  /* or one that belongs to a batch that is not in memory */
	KERNEL_HAND_BACK_PASSED = -2, /* the row passed the requirements; the server does the rest */
	KERNEL_NEW_GROUP = -1,		  /* likewise, because its group's states are not known yet */
	KERNEL_REJECTED,			  /* the row failed a requirement, or the page has no more */
	KERNEL_DONE,				  /* every statement ran */
	KERNEL_HAND_BACK,			  /* nothing observable was done: the server takes the whole row */
	KERNEL_HAND_BACK_FROM,		  /* plus n: the server takes transition n and those after it */
} KernelStatus;

#endif
