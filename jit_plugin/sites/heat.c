/*
 * Lowering and compiling are each begun only when the work ahead should repay them.  That work is
 * judged from the plan's last run in this backend if there was one, and otherwise from the
 * planner's estimate and the rows so far.  A wrong guess costs time, and never changes an answer.
 * base/tuning.h has the thresholds.
 */
#include "heat.h"

#include <sched.h>

#include "access/parallel.h"
#include "access/xact.h"
#include "optimizer/cost.h"
#include "common/hashfn.h"
#include "common/pg_prng.h"
#include "utils/rel.h"
#include "utils/timestamp.h"

#include "jit_plugin/base/allowance.h"
#include "jit_plugin/base/clock.h"
#include "jit_plugin/base/tuning.h"

/* Only a hint, so two plans may share an entry. */
#define HISTORY_SIZE 256

typedef struct History
{
	uint32 plan;
	bool found_no_code; /* when it was last lowered */
	int64 work;			/* that its last run did */
} History;

static History history[HISTORY_SIZE];

#define STREAKS 1024

typedef struct Streak
{
	uint32 plan;
	int32 runs; /* tiny ones in a row, less those that a long run has paid for */
} Streak;

static Streak streaks[STREAKS];
static int32 cheap_runs;

/*
 * Plans that are expected to be tiny share one count.  Any other is known by its cost and its first
 * table, which are the same each time that a statement is planned for other values of a unique key.
 */
static int32 *
tiny_runs_of(const PlannedStmt *plan)
{
	uint64 cost;
	uint32 hash;
	Streak *streak;

	if (plan->planTree->total_cost < TINY_COST)
		return &cheap_runs;
	memcpy(&cost, &plan->planTree->total_cost, sizeof(cost));
	hash = hash_combine(murmurhash32((uint32) (cost >> 32 ^ cost)),
						plan->relationOids != NIL ? linitial_oid(plan->relationOids) : 0);
	streak = &streaks[hash % STREAKS];
	if (streak->plan != hash)
		*streak = (Streak) {hash, 0};
	return &streak->runs;
}

int32
heat_arrival_row(void)
{
	return settings.debug_arrival_row > 0 ? settings.debug_arrival_row
										  : settings.mode == MODE_EAGER;
}

/* Hooking takes a microsecond or two for each node, which shows in a query of a few rows. */
bool
heat_admits(const PlannedStmt *plan, int32 **tiny_runs)
{
	*tiny_runs = tiny_runs_of(plan);
	if (++**tiny_runs == 2 * TINY_RUNS + 1)
		**tiny_runs = TINY_RUNS + 1;
	return heat_arrival_row() > 0 || **tiny_runs <= TINY_RUNS || **tiny_runs == 2 * TINY_RUNS;
}

int64
heat_start_timing(const int32 *tiny_runs)
{
	return tiny_runs != NULL && tiny_runs != &cheap_runs ? clock_now() : 0;
}

/* Other parameters can give a plan any amount of work, and a run that was not hooked counts none.
 */
void
heat_end_timing(int32 *tiny_runs, int64 started)
{
	int64 paid_for = (clock_now() - started) / MICROSECONDS_FOR_HOOKING;

	if (paid_for > 0)
		*tiny_runs = Min(*tiny_runs, (int32) -Min(paid_for, MOST_RUNS_PAID_FOR));
}

/* The same for runs of one statement with other literals, whether or not it is prepared. */
static uint32
plan_fingerprint(const Execution *execution)
{
	const PlannedStmt *statement = execution->estate->es_plannedstmt;
	uint32 hash = statement->relationOids != NIL ? linitial_oid(statement->relationOids) : 0;
	int count = 0;

	for (const Site *site = execution->sites; site != NULL && count < 8; site = site->next)
	{
		if (site->declined && site->cold_rows == 0)
			continue;
		hash = hash_combine(hash, nodeTag(site->node) << 16 ^ site->steps);
		count++;
	}
	return murmurhash32(hash);
}

int32
heat_interval(const Site *site)
{
	if (site->execution->arrival_row > 0)
		return site->execution->arrival_row;
	return Max((site->kernel == NULL ? POLL_WORK : WAITING_POLL_WORK) / site->type->weight, 1);
}

void
heat_add(Site *site, int64 rows)
{
	Execution *execution = site->execution;

	if (execution->rows == 0)
	{
		execution->started = clock_now();
		execution->fingerprint = plan_fingerprint(execution);
		execution->sampled = pg_prng_uint32(&pg_global_prng_state) % SAMPLED_RUNS == 0;
	}
	execution->rows += rows * site->type->weight;
}

/*
 * Where joins multiply rows, the pipeline is as hot as the busiest of its parts.  It looks for its
 * kernel only between its source's rows, so if one of those has very many, the sites go on alone.
 * Once it has its kernel, not even eager mode compiles them for the few rows that it sends up.
 */
bool
heat_goes_to_cover(Site *site, int64 rows)
{
	Site *cover = site->cover != NULL ? *site->cover : NULL;

	if (cover == NULL || cover == site || cover->countdown < -MOST_COVERED_ROWS)
		return false;
	site->covered_rows += rows;
	if (cover->function != NULL)
		return site->execution->eager && settings.debug_arrival_row == 0 &&
			   site->covered_rows < POLL_WORK;
	if (site->execution->arrival_row == 0 &&
		site->covered_rows > cover->cold_rows + cover->interval - cover->countdown)
		cover->countdown -= (int32) rows;
	return true;
}

/* For a scan, they are more than the plan says that it returns. */
double
heat_rows_reaching(const PlanState *node)
{
	if (IsA(node, AggState) || IsA(node, HashJoinState))
		return outer_node(node)->plan->plan_rows;
	if (IsA(node, SeqScanState))
		return Max(((const ScanState *) node)->ss_currentRelation->rd_rel->reltuples,
				   node->plan->plan_rows);
	return node->plan->plan_rows;
}

double
heat_expected_rows(const Site *site)
{
	return site->expected_rows > 0 ? site->expected_rows : heat_rows_reaching(site->node);
}

static bool
scans_measured_table(const Site *site)
{
	return IsA(site->node, SeqScanState) &&
		   ((const ScanState *) site->node)->ss_currentRelation->rd_rel->reltuples > 0;
}

/*
 * The plan's last run knows about a LIMIT or a bad estimate, and a table's size about a partition.
 */
static bool
has_work_ahead(Site *site)
{
	const Execution *execution = site->execution;
	const History *last = &history[execution->fingerprint % HISTORY_SIZE];
	double cost = LOWERING_COST + (double) STEP_COST * site->steps;
	double done = (double) site->cold_rows * site->type->weight;
	double ahead = heat_expected_rows(site) * site->type->weight - done;

	site->runs = 1;
	if (last->plan == execution->fingerprint && last->work >= execution->rows)
	{
		double left = (double) (last->work - execution->rows);

		/*
		 * A scan that has passed its table's size is being repeated, or that size is out of date.
		 */
		ahead = scans_measured_table(site) && ahead >= 0 ? Min(left, ahead) : left;
		if (!last->found_no_code || ahead >= PROVEN_RETURN * cost)
			return ahead >= EXPECTED_RETURN * cost;
		site->runs = SAMPLED_RUNS;
		return execution->sampled && ahead >= EXPECTED_RETURN * cost;
	}
	return execution->rows >= LOWERING_WORK &&
		   (ahead >= EXPECTED_RETURN * cost || done >= PROVEN_RETURN * cost);
}

bool
heat_repays_lowering(Site *site)
{
	const Execution *execution = site->execution;

	return execution->arrival_row > 0 ||
		   (has_work_ahead(site) &&
			execution->spent <=
				FREE_MICROSECONDS + (clock_now() - execution->started) / SHARE_OF_TIME);
}

/* Workers end with their query, and what they have counted with them, so a share stands for all. */
static int
participants(const Site *site)
{
	return site->execution->estate->es_plannedstmt->parallelModeNeeded || IsParallelWorker()
			   ? 1 + Min(max_parallel_workers_per_gather, MOST_SHARERS)
			   : 1;
}

bool
heat_repays_compiling(const Site *site)
{
	return site->kernel->work * participants(site) >= COMPILING_WORK ||
		   (site->cold_rows * site->type->weight >= PROMISING_WORK &&
			heat_expected_rows(site) * site->type->weight * participants(site) >= COMPILING_WORK);
}

/* Does the query have a process for each of the processors that this one may use? */
static bool
is_crowded(const Site *site)
{
	static int processors;
	cpu_set_t allowed;

	if (processors == 0)
		processors = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed)
																		  : CPU_SETSIZE;
	return (participants(site) > 1 ? 1 + max_parallel_workers_per_gather : 1) >= processors;
}

/* In microseconds, at so many nanoseconds for each unit of work. */
static double
saving_on(const Site *site, double rows, int nanoseconds)
{
	return rows * (site->type->weight + (double) site->steps / STEPS_IN_WORK) * nanoseconds / 1000;
}

void
heat_earn(const Site *site)
{
	allowance_add(
		(int64) saving_on(site,
						  (double) site->rows / ALLOWED_SHARE_OF_SAVINGS +
							  (double) site->cold_rows * site->runs / ALLOWED_SHARE_OF_LOSSES,
						  KERNEL_SAVING));
}

/* Over all the processes of the query. */
static double
rows_done(const Site *site)
{
	return (double) (site->cold_rows + site->rows) * participants(site);
}

static double
rows_ahead(const Site *site)
{
	return heat_expected_rows(site) * (scans_measured_table(site) ? 1 : participants(site)) -
		   rows_done(site);
}

/*
 * The query goes on without the kernel for about as long as that takes to compile.  If it shares a
 * processor with the compiler, its pace so far must also show that it will last long enough.
 */
static bool
repays_itself(const Site *site, Effort effort, int nanoseconds)
{
	double cost = (double) kernel_compile_cost(site->kernel, effort);
	double saving = saving_on(site, rows_ahead(site), nanoseconds);
	double elapsed;

	if (!is_crowded(site))
		return saving > COMPILING_RETURN * cost;
	elapsed = (double) (clock_now() - site->execution->started);
	return saving > CROWDED_RETURN * cost && elapsed > PACE_MICROSECONDS &&
		   elapsed * rows_ahead(site) > CROWDED_LENGTH * cost * rows_done(site);
}

/* A compile that takes a processor from the query waits for the shape to come back. */
Effort
heat_first_effort(const Site *site)
{
	Effort effort = settings.optimize == OPTIMIZE_ALWAYS ? EFFORT_FULL : EFFORT_QUICK;
	bool is_affordable = !is_crowded(site) || site->earlier_work > 0 ||
						 clock_now() - site->execution->started > CROWDED_MICROSECONDS;

	if (site->execution->arrival_row > 0)
		return effort;
	if (!heat_repays_compiling(site))
		return EFFORT_NONE;
	return repays_itself(site, effort, KERNEL_SAVING) || (is_affordable && allowance_left() > 0)
			   ? effort
			   : EFFORT_NONE;
}

/* A worker's query began before the worker did. */
static bool
is_from_earlier_run(const Site *site)
{
	TimestampTz began = IsParallelWorker()
							? GetCurrentStatementStartTimestamp()
							: GetCurrentTimestamp() - (clock_now() - site->execution->started);

	return site->kernel->made_at < began;
}

/* Optimising is for a kernel that has been wanted a second time, or whose one run is very long. */
Effort
heat_further_effort(const Site *site)
{
	int64 work = (site->kernel->work + site->rows * site->type->weight) * participants(site);
	int64 cost = kernel_compile_cost(site->kernel, EFFORT_FULL);

	if (settings.optimize != OPTIMIZE_ADAPTIVE)
		return settings.optimize == OPTIMIZE_ALWAYS ? EFFORT_FULL : EFFORT_NONE;
	if (work < COMPILING_WORK)
		return EFFORT_NONE;
	if (repays_itself(site, EFFORT_FULL, OPTIMISED_SAVING))
		return EFFORT_FULL;
	return allowance_left() > 0 &&
				   (is_from_earlier_run(site) ||
					site->rows * site->type->weight * OPTIMISED_SAVING / 1000 > cost)
			   ? EFFORT_FULL
			   : EFFORT_NONE;
}

/* Where the settings say when kernels arrive, the query would wait for it, whatever its rows. */
bool
heat_repays_anticipating(const Site *site)
{
	if (!site->is_anticipated ||
		(site->shared_hash != NULL && site->shared_hash->parallel_state == NULL))
		return false;
	return site->execution->arrival_row > 0 ||
		   (site->execution->rows >= COMPILING_WORK / 4 && !is_crowded(site) &&
			allowance_left() > 0 &&
			heat_expected_rows(site) * site->type->weight >= COMPILING_WORK);
}

void
heat_remember(const Execution *execution)
{
	History *last = &history[execution->fingerprint % HISTORY_SIZE];
	bool found_no_code =
		execution->spent > 0 || (last->plan == execution->fingerprint && last->found_no_code);
	int64 work = execution->rows;

	if (work == 0)
		return;
	if (execution->tiny_runs != NULL)
		*execution->tiny_runs = Min(*execution->tiny_runs, 0);
	for (const Site *site = execution->sites; site != NULL; site = site->next)
	{
		work += (site->rows + site->interval - site->countdown) * site->type->weight;
		found_no_code &= site->kernel == NULL || site->source == NULL;
	}
	*last = (History) {execution->fingerprint, found_no_code, work};
}
