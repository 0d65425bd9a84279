#include "tools/cli/base/report.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *_Atomic unfinished;
static double next_bar_at;
static bool bar_shown;

static void print_line(const char *format, va_list arguments)
{
    char line[8192];
    vsnprintf(line, sizeof line, format, arguments);
    /* Messages quote files, whose text must neither break the line nor steer the terminal. */
    for (char *at = line; *at; at++) {
        if ((unsigned char)*at < ' ')
            *at = ' ';
    }
    progress_end();
    fflush(stdout);
    fprintf(stderr, "stillframe: %s\n", line);
}

#define PRINT_LINE(format)             \
    do {                               \
        va_list arguments;             \
        va_start(arguments, format);   \
        print_line(format, arguments); \
        va_end(arguments);             \
    } while (0)

RUNS_AFTER_A_CRASH static void remove_unfinished(void)
{
    const char *path = unfinished;
    if (path)
        unlink(path);
}

RUNS_AFTER_A_CRASH static _Noreturn void give_up(int status)
{
    remove_unfinished();
    _Exit(status);
}

void note(const char *format, ...)
{
    PRINT_LINE(format);
}

void fail(const char *format, ...)
{
    PRINT_LINE(format);
    give_up(EXIT_FAILURE);
}

void fail_usage(const char *format, ...)
{
    PRINT_LINE(format);
    give_up(EXIT_USAGE);
}

RUNS_AFTER_A_CRASH void fail_in_signal(const char *line)
{
    (void)!write(STDERR_FILENO, line, strlen(line));
    give_up(EXIT_FAILURE);
}

void must(still_status status, const char *doing)
{
    if (status == STILL_OUT_OF_MEMORY)
        fail("cannot %s: out of memory", doing);
    if (status != STILL_OK)
        fail("cannot %s: %s", doing, still_status_name(status));
}

void remove_on_failure(const char *path)
{
    unfinished = path;
}

static void on_interrupt(int signal_number)
{
    remove_unfinished();
    raise(signal_number);
}

void tidy_up_when_interrupted(void)
{
    static const int interrupts[] = {SIGHUP, SIGINT, SIGTERM};
    const struct sigaction tidy = {.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < sizeof interrupts / sizeof *interrupts; i++) {
        struct sigaction before;
        /* One that is ignored, as under nohup, stays so. */
        if (sigaction(interrupts[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(interrupts[i], &tidy, NULL);
    }
}

bool refuse(still_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->status = STILL_CORRUPT_FILE;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

void progress(const char *doing, uint64_t done, uint64_t total)
{
    static const char full[] = "##############################";
    const int width = sizeof full - 1;
    double now = seconds_now();
    if (next_bar_at == 0)
        next_bar_at = now + 0.25;
    if (now < next_bar_at)
        return;
    next_bar_at = now + 0.1;
    if (!isatty(STDERR_FILENO))
        return;

    double share = done < total ? (double)done / (double)total : 1;
    if (total == 0)
        fprintf(stderr, "\r%s: %llu\033[K", doing, (unsigned long long)done);
    else
        fprintf(stderr, "\r%s [%-*.*s] %3.0f%%\033[K", doing, width, (int)(share * width), full,
                100 * share);
    bar_shown = true;
}

void progress_end(void)
{
    if (bar_shown)
        fputs("\r\033[K", stderr);
    bar_shown = false;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
