/* Google Benchmark for cases written in C, and the ratios that end a run.
 *
 * A case leaves its time per item as a result under its name, and each figure under "name:figure".
 * With repetitions, the least value counts. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <stillframe/stillframe.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

STILL_BEGIN_C

/* Listing cases */

typedef struct bench_run bench_run;
typedef void bench_body(bench_run *run, const void *argument);

/* Formats into storage that lasts as long as the program. */
const char *bench_name(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `argument` is copied. The body is called several times, with rising counts of passes. */
void bench_add(const char *name, bench_body *body, const void *argument, size_t size);

/* For a long case: the body is called once, for one pass. */
void bench_add_once(const char *name, bench_body *body, const void *argument, size_t size);

/* Inside a case */

/* Only `while (bench_next(run)) { one pass }` is timed, less what lies between pause and resume. */
bool bench_next(bench_run *run);
void bench_pause(bench_run *run);
void bench_resume(bench_run *run);

/* How many items a pass handles, if not one. With 0, only the figures count. */
void bench_items(bench_run *run, size_t count);
void bench_figure(bench_run *run, const char *figure, double value);

/* Unless `holds`, discards the case and fails the program. Returns `holds`. */
bool bench_check(bench_run *run, bool holds, const char *complaint);

/* A monotonic clock. */
double bench_seconds(void);

/* Ratios */

typedef struct bench_goal {
    const char *title;
    enum {
        AT_LEAST,
        AT_MOST
    } sense;
    double limit; /* 0: the ratio has no goal, and the sense only says which is worst */
} bench_goal;

/* Counts top / bottom towards a goal, if both are run; all three must last. Each is a shell pattern
 * and stands for the least result that it matches. A NULL `bottom` is 1. */
void bench_compare(const bench_goal *goal, const char *top, const char *bottom);

/* Between the shim and the rest */

/* Takes Google Benchmark's options out of the arguments. */
void bench_start(int *argc, char **argv, void (*usage)(void));

/* False if no case matched the filter, or one failed. */
bool bench_run_all(void);

void bench_record(const char *name, double value);
void bench_print_ratios(bool each);

STILL_END_C

#endif
