#include "agent/process/progress.h"

#include <math.h>
#include <stdarg.h>

#include "common/base/bar.h"
#include "common/base/console.h"

#define ERASE_LINE "\r\033[K"

/* The correction starts as if this many seconds had gone just as expected. */
#define PRIOR_S 1.0

enum { BAR_COLUMNS = 20, STAGE_COLUMNS = 36 };

Progress progress_new(const System *system, double total_s)
{
    return (Progress){
        .system = system,
        .on_terminal = console_can_redraw(stderr),
        .total_s = total_s,
    };
}

void progress_clear(Progress *progress)
{
    if (progress->line_open)
        fputs(ERASE_LINE, stderr);
    progress->line_open = false;
}

static void show(Progress *progress)
{
    const double done_s = progress->done_s + progress->stage_share * progress->stage_s;
    const double pace = (progress->spent_s + PRIOR_S) / (progress->earned_s + PRIOR_S);
    const double left_s = ceil(MAX_OF((progress->total_s - done_s) * pace, 1));
    const double share = done_s / progress->total_s;

    progress_clear(progress);
    /* A line that wrapped could not be erased. */
    if (progress->on_terminal)
        fprintf(stderr, "%s %3.0f%%  %.0f s left  %.*s", bar_of(share, BAR_COLUMNS, "░").text,
                100 * share, left_s, STAGE_COLUMNS, progress->stage);
    else if (!progress->quiet)
        fprintf(stderr, "%s: %.0f%% done, about %.0f s left\n", progress->stage, 100 * share,
                left_s);
    progress->line_open = progress->on_terminal;
}

void progress_stage(Progress *progress, double expected_s, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(progress->stage, sizeof progress->stage, format, args);
    va_end(args);
    progress->done_s += progress->stage_s;
    progress->stage_s = expected_s;
    progress->stage_share = 0;
    progress->advanced_ns = system_clock_ns(progress->system, SYSTEM_CLOCK_AWAKE);
    show(progress);
}

void progress_advance(Progress *progress, double share)
{
    const uint64_t now_ns = system_clock_ns(progress->system, SYSTEM_CLOCK_AWAKE);

    if (share > progress->stage_share) {
        progress->spent_s += (double)(now_ns - progress->advanced_ns) / (double)NS_PER_SECOND;
        progress->earned_s += (share - progress->stage_share) * progress->stage_s;
    }
    progress->stage_share = share;
    progress->advanced_ns = now_ns;
    if (progress->on_terminal)
        show(progress);
}

void progress_note(Progress *progress, const char *format, ...)
{
    va_list args;

    if (progress->quiet)
        return;
    progress_clear(progress);
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
}
