/*
 * What a kernel returns, and the counts that every pipeline keeps.  The compiler includes this too,
 * so it needs no server header.
 */
#ifndef SPECJIT_STATUS_H
#define SPECJIT_STATUS_H

/*
 * A page's kernel goes on while rows are rejected or consumed, and reports on the one it stops at.
 */
typedef enum KernelStatus
{
	KERNEL_REPLAY = -2, /* the row passed its source's filter and then failed; the server goes on */
	KERNEL_SEND_UP = -1, /* likewise, though nothing failed: a part has left the row to its node */
	KERNEL_REJECTED,	 /* the row was rejected or consumed, or the page has no more */
	KERNEL_DONE,		 /* every statement ran */
	KERNEL_HAND_BACK,	 /* nothing observable was done: the server takes the whole row */
} KernelStatus;

typedef enum Tally
{
	TALLY_DROPPED, /* rows that found no match in a join */
	TALLY_TAKEN,   /* rows that the sink has consumed */
	FIRST_FREE_TALLY
} Tally;

#endif
