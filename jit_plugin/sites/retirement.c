/*
 * Giving up a kernel that hands back too much.  The work that it did on such a row is done again by
 * the server.  That is a few nanoseconds for arithmetic, but can be nearly all of a query's time if
 * a costly function came first, so a count of rows is not enough: a sample of the runs is timed.
 * The same goes for a row that a pipeline sends up after a call, or after detoasting a key.
 */
#include "site.h"

#include "jit_plugin/base/clock.h"
#include "jit_plugin/base/counters.h"
#include "jit_plugin/base/tuning.h"

/*
 * A page's kernel may have spent its time on other rows, and the server's time includes the nodes
 * above.  But the kernel's attempt is no dearer than the server's, so the lesser bounds the waste.
 * That also discounts a process being put to sleep during one of them.
 */
static void
count_hand_backs(WasteSample *sample, int64 count, int64 attempt, int64 repeat)
{
	sample->hand_backs += count;
	sample->wanted--;
	sample->attempts += Min(attempt, repeat);
	sample->repeats += repeat;
}

static bool
wastes_time(const Site *site)
{
	const WasteSample *sample = &site->waste;
	double handed_back = (double) site_wasted_rows(site);
	double saved = SAVING * site->type->weight * ((double) site->rows - handed_back);
	double excess = (double) sample->attempts - (double) sample->repeats / TOLERATED_SHARE;

	return (sample->hand_backs > 1 || sample->attempts > TELLING_WASTE) &&
		   handed_back * excess / (double) sample->hand_backs > saved;
}

/* Takes the kernel's place while a sample is being taken, so that other runs pay nothing. */
static int
run_timed(Frame *frame)
{
	Site *site = (Site *) ((char *) frame - offsetof(Site, frame));
	WasteSample *sample = &site->waste;
	int64 guarded = frame->handed_back;
	int64 before = sample->hand_backs;
	int64 start = clock_nanoseconds();
	int status = site->kernel->function(frame);
	int64 end = clock_nanoseconds();

	if (sample->last_ended != 0)
		count_hand_backs(sample, 1, sample->last_attempt, start - sample->last_ended);
	/* A guard hands its subtree back within the run, and both attempts are in this time. */
	if (frame->handed_back > guarded)
		count_hand_backs(sample, frame->handed_back - guarded, (end - start) / 2, end - start);
	sample->last_attempt = Max(end - start - (status == KERNEL_SEND_UP ? SENT_UP_ALLOWANCE : 0), 0);
	sample->last_ended =
		status_hands_back(status) || (status == KERNEL_SEND_UP && site->works_early) ? end : 0;
	if (sample->hand_backs > before && wastes_time(site))
		site->review_at = 0;
	if (++sample->runs >= sample->affordable_runs || sample->wanted <= 0)
		site->function = site->kernel->function;
	return status;
}

static void
resume_timing(Site *site)
{
	WasteSample *sample = &site->waste;

	sample->affordable_runs = (clock_now() - site->execution->started) * 1000 / TIMING_INTERVAL;
	sample->wanted = SAMPLED_HAND_BACKS;
	if (site->function == run_timed || sample->runs >= sample->affordable_runs)
		return;
	sample->last_ended = 0;
	site->function = run_timed;
}

/* Where the settings decide when kernels run, a test is watching, and the clock has no say. */
void
site_review(Site *site)
{
	int64 handed_back = site->frame.handed_back;
	int64 wasted = site_wasted_rows(site);

	Assert(site->function != NULL);
	if (handed_back >= REVIEW_INTERVAL && handed_back > site->rows / 2)
		site_decline(site, "the kernel handed back most rows, and was retired");
	else if (wastes_time(site))
		site_decline(site, "the kernel handed back costly rows, and was retired");
	else if (site->execution->arrival_row == 0)
		resume_timing(site);
	counter_add(COUNT_RETIRED, site->declined);
	site->review_at =
		wasted < REVIEW_INTERVAL ? Min(2 * wasted, REVIEW_INTERVAL) : wasted + REVIEW_INTERVAL;
}
