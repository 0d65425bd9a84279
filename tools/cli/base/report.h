/* Messages, progress and giving up. All of it goes to standard error, from the main thread. */
#ifndef TOOLS_CLI_BASE_REPORT_H
#define TOOLS_CLI_BASE_REPORT_H

#include <stillframe/stillframe.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* For all that a crash handler runs. Before a call that never returns, ASan adds one of its own,
 * which allocates, and waits for ever if the crash came while the allocator was locked. */
#define RUNS_AFTER_A_CRASH __attribute__((no_sanitize_address))

enum {
    EXIT_USAGE = 2
};

void note(const char *format, ...) PRINTF_LIKE(1);

/* Both print one line, remove the unfinished file and end the program. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void fail_usage(const char *format, ...) PRINTF_LIKE(1);

/* The same from a signal handler, with a line that is already whole. */
_Noreturn void fail_in_signal(const char *line);

/* Fails, saying what was being done, unless the status is STILL_OK. */
void must(still_status status, const char *doing);

/* A file that is worthless until it is complete, or NULL. The path is not copied. */
void remove_on_failure(const char *path);

/* Makes Ctrl-C and the like remove that file too. */
void tidy_up_when_interrupted(void);

/* For code that returns its errors. Always false. */
bool refuse(still_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Draws a bar if standard error is a terminal and the work has lasted a moment. Any message, and
 * progress_end, wipe it. A total of zero means that it is unknown. */
void progress(const char *doing, uint64_t done, uint64_t total);
void progress_end(void);

/* From a clock that never runs back. Any thread. */
double seconds_now(void);

#endif
