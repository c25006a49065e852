/* What a kernel returns.  The compiler includes this too, so it needs no server header. */
#ifndef SPECJIT_STATUS_H
#define SPECJIT_STATUS_H

typedef enum KernelStatus
{
	KERNEL_REJECTED,	   /* the row failed a requirement */
	KERNEL_DONE,		   /* every statement ran */
	KERNEL_HAND_BACK,	   /* nothing observable was done: the server takes the whole row */
	KERNEL_HAND_BACK_FROM, /* plus n: the server takes transition n and those after it */
} KernelStatus;

#endif
