/*
 * The thresholds that decide what is compiled, and what stays in use.  None of them can change an
 * answer.  Work is counted in rows of a simple expression, of some 50 to 100 ns each.
 */
#ifndef SPECJIT_TUNING_H
#define SPECJIT_TUNING_H

/* ---- Heat ---- */

/* The default of jit_above_cost, if we are preloaded.  "bench/run short" shows what it rests on. */
#define DEFAULT_JIT_ABOVE_COST 10.0

/* A site that sees less than this costs a counter and nothing else. */
#define POLL_WORK 256
#define WAITING_POLL_WORK 2048

/* With nothing known of earlier runs, a query is left alone until it has done this much. */
#define LOWERING_WORK 2000

/*
 * What it costs to lower a site and find its kernel, and more for each of the interpreter's steps.
 */
#define LOWERING_COST 100
#define STEP_COST 8

/*
 * A site is lowered if it is expected to see this many times that cost, or else once it has seen
 * that many.  The first is enough for a kernel that saves half of each row's time.  The second
 * bounds the loss if the site then ends.
 */
#define EXPECTED_RETURN 3
#define PROVEN_RETURN 20

/*
 * A short query whose last lowering found no code is lowered on one run in this many, at random,
 * and that run's rows stand for the others'.
 */
#define SAMPLED_RUNS 8

/* Lowering that finds no kernel may take this long, and then this share of the query's time. */
#define FREE_MICROSECONDS 200
#define SHARE_OF_TIME 50

/* Starting a compile costs the backend up to half a millisecond, and the machine about 15. */
#define COMPILING_WORK 200000

/* A parallel process's work is taken to stand for that of at most this many others too. */
#define MOST_SHARERS 3

/* What a compile costs, and more for each byte of the spec if it is quick, or if it optimises. */
#define COMPILE_MICROSECONDS 10000
#define QUICK_MICROSECONDS_PER_BYTE 3
#define OPTIMISING_MICROSECONDS_PER_BYTE 35

/* The nanoseconds that a kernel saves on a unit of work, and that optimising saves beyond that. */
#define KERNEL_SAVING 40
#define OPTIMISED_SAVING 10

/*
 * A compile is for its own query if that should save so many times its cost.  Where the query has
 * every processor, the compiler shares one.  The query must then expect more, and to last as long
 * as so many compiles, or have run for so long that a compile adds little to it.
 */
#define COMPILING_RETURN 2
#define CROWDED_RETURN 4
#define CROWDED_LENGTH 6
#define CROWDED_MICROSECONDS 120000

/* A query's pace is believed once it has run for this long. */
#define PACE_MICROSECONDS 5000

/* So many of the interpreter's steps make a row one unit of work dearer. */
#define STEPS_IN_WORK 16

/*
 * A compile that its own query is not likely to repay comes out of the cluster's allowance.  That
 * earns this share of what kernels save, and this share of what they would have.
 */
#define ALLOWED_SHARE_OF_SAVINGS 4
#define ALLOWED_SHARE_OF_LOSSES 32
#define MOST_ALLOWANCE 10000000

/* A running kernel looks for better code, and for other sites' kernels, at every so much work. */
#define TENDING_WORK 32768

/*
 * A site that has proved this busy is believed when the planner expects it to get there.  A compile
 * that starts late in a query slows it down, and is not repaid until the next run.
 */
#define PROMISING_WORK 10000

/* After this many tiny runs in a row, only every such-th run is hooked. */
#define TINY_RUNS 32

/* A long run pays for hooking one later run for each so many microseconds, up to so many runs. */
#define MICROSECONDS_FOR_HOOKING 200
#define MOST_RUNS_PAID_FOR 100000

/* A tiny plan's searches are kept once it has had this many runs, and looked after as often. */
#define TENDED_RUNS 128

/* The cost of fetching one row through an index is just below this. */
#define TINY_COST 10.0

/* Sites wait this many rows for a pipeline that would take their rows to look for its kernel. */
#define MOST_COVERED_ROWS 65536

/* ---- Retirement ---- */

/* Reviews come at twice the hand-backs each time, until they are this far apart. */
#define REVIEW_INTERVAL 1000

/* Timing goes on until this many more hand-backs have been seen. */
#define SAMPLED_HAND_BACKS 4

/* Timing a run takes some 50 ns, so no more runs are timed than one for each such number of ns. */
#define TIMING_INTERVAL 4000

/* One hand-back is no evidence, unless it has wasted this many nanoseconds. */
#define TELLING_WASTE 1000000

/* The least that a kernel saves on a row that it keeps, in nanoseconds. */
#define SAVING 20

/* A loss of less than this share of the server's time on the rows handed back is put up with. */
#define TOLERATED_SHARE 32

/* What a kernel may spend on a row that it then sends up, in nanoseconds: prefetching repays it. */
#define SENT_UP_ALLOWANCE 100

/* A pipeline that has sent up this many rows ends sooner, if they are this share of its sink's. */
#define SENT_UP_REVIEW_ROWS 4096
#define MOST_SENT_UP 0.5

/* At every such number of new groups, aggregating before a sort ends unless it took its share. */
#define PRESORT_REVIEW_ROWS 4096
#define PRESORT_LEAST_SHARE 8

/* Its kernel must have taken that share too, once it has sent up this many rows. */
#define PRESORT_PATIENT_ROWS 131072

/* ---- Indexes and nested loops ---- */

/* A scan that has taken fewer entries than this neither prefetches nor remembers buffers. */
#define COLD_ENTRIES 64

/* A search tries the last one's leaf first, if this many more have stayed there than moved on. */
#define STAYS_FOR_HINT 2

/* Descents are guessed at while one in so many is wanted; otherwise not for so many searches. */
#define FORESIGHT_LEAST_SHARE 3
#define FORESIGHT_REVIEW_ROWS 512
#define FORESIGHT_PAUSE 8192

/* Fewer descents than this have too little to overlap. */
#define FORESIGHT_LEAST_ROWS 3

/*
 * A Limit or a nested loop is a stage if the planner expects this many rows of it, or inside it.  A
 * Limit's first and last rows go up in any case, and a loop enters the kernel for each outer row.
 */
#define LEAST_LIMIT 8
#define LEAST_INNER_ROWS 3

/* A loop that wants one match gains from a kernel if that takes this many inner rows for each. */
#define LEAST_ROWS_PER_MATCH 3

/* ---- Sorts ---- */

/* A sort whose ties can be seen is the server's from the start, if it expects so many work_mems. */
#define SURE_TO_SPILL 4

/* So is one that spills, unless temp_file_limit is this many times what it is expected to write. */
#define FILE_LIMIT_MARGIN 16

/* Learning a collation's weights takes about as long as ICU does over this many strings. */
#define STRINGS_BEFORE_WEIGHTS 8192

/* ---- Joins and groups ---- */

/* A source that has no pages has its parts reviewed at every such number of rows. */
#define ROWS_IN_BATCH 128

/* So has one whose pages have fewer rows than this. */
#define ROWS_WORTH_REVIEW 8

/* Looking ahead pays if a table is too large for fast memory, and one in so many rows meets it. */
#define LOOK_AHEAD_ENTRIES 16384
#define LOOK_AHEAD_SHARE 12

/* A bitmap scan prefetches unless its table is small enough to stay in the processor's caches. */
#define PREFETCH_LEAST_PAGES 512

/* A table with this many groups is too large for fast memory. */
#define LOOK_AHEAD_GROUPS 8192

/*
 * Fewer groups than this would not repay lowering, so the library finishes them with no pipeline.
 */
#define LEAST_FINISHED_GROUPS 256

/*
 * A Sort takes this many rows before the library groups any, and is passed by if as many are
 * expected.  A few rows are sorted as soon as they could be hashed.
 */
#define PRESORT_FIRST_ROWS 64
#define LEAST_UNSORTED_ROWS 256

/* A Sort's memory is measured at every such number of its rows. */
#define PRESORT_SHARING_ROWS 16

/* With more batches than this, few of a page's rows are for the one in memory. */
#define LOOK_AHEAD_BATCHES 4

/* How many rows a part's share of them is judged over. */
#define SHARE_REVIEW_ROWS 16384

/*
 * A sieve has a word for this many values, rounded up to a power of two, which is 2 to 4 bytes
 * each.  That lets few rows pass that have no match, and is small enough to stay in cache where the
 * table does not.  It comes on top of the join's memory limit, and so takes at most this share of
 * that, though never less than 4 kB.
 */
#define SIEVE_VALUES_PER_WORD 4
#define SIEVE_LEAST_WORDS 512
#define SIEVE_SHARE_OF_LIMIT 4

/*
 * Reading a tuple of the table into a sieve costs about this much less than a probe by the server.
 * So a sieve is made once the join has had this share of its table's count in outer rows.
 */
#define SIEVE_COST_RATIO 8

/* A sieve stays in use only while it drops one in so many rows. */
#define SIEVE_LEAST_SHARE 8

#endif
