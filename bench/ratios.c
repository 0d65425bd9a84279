/* The table that ends a run: ratios between its own results, each beside its goal. */
#include "bench/bench.h"
#include "bench/heap.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

typedef struct result {
    const char *name;
    double value;
} result;

typedef struct comparison {
    const bench_goal *goal;
    const char *top, *bottom;
} comparison;

static result *results;
static comparison *comparisons;
static size_t result_count, comparison_count;

void bench_record(const char *name, double value)
{
    APPEND(results, result_count, (result){name, value});
}

void bench_compare(const bench_goal *goal, const char *top, const char *bottom)
{
    APPEND(comparisons, comparison_count, (comparison){goal, top, bottom});
}

/* Has no name if nothing matches. Only a pattern with a colon matches figures. */
static result least(const char *pattern)
{
    result best = {NULL, INFINITY};
    for (size_t i = 0; i < result_count; i++)
        if (results[i].value < best.value && fnmatch(pattern, results[i].name, 0) == 0 &&
            !strchr(pattern, ':') == !strchr(results[i].name, ':'))
            best = results[i];
    return best;
}

static bool is_worse(const bench_goal *goal, double ratio, double than)
{
    return goal->sense == AT_MOST ? ratio > than : ratio < than;
}

static void print_goal(const bench_goal *goal, bool each)
{
    size_t count = 0, missed = 0;
    double log_sum = 0;
    result worst = {0};
    for (size_t i = 0; i < comparison_count; i++) {
        const comparison *c = &comparisons[i];
        if (c->goal != goal)
            continue;
        result top = least(c->top), bottom = c->bottom ? least(c->bottom) : (result){top.name, 1};
        if (!top.name || !bottom.name)
            continue;
        result ratio = {goal->sense == AT_MOST ? top.name : bottom.name, top.value / bottom.value};
        bool misses = goal->limit > 0 && is_worse(goal, ratio.value, goal->limit);
        if (each)
            printf("  %10.2f %-6s %s / %s\n", ratio.value, misses ? "missed" : "", top.name,
                   c->bottom ? bottom.name : "1");
        if (count++ == 0 || is_worse(goal, ratio.value, worst.value))
            worst = ratio;
        log_sum += log(ratio.value);
        missed += misses;
    }
    if (count == 0)
        return;

    printf("%-60s %9.2f %9.2f ", goal->title, exp(log_sum / (double)count), worst.value);
    if (goal->limit == 0)
        printf("%-8s %4s %-4zu", "", "of", count);
    else
        printf("%s %-5g %4zu/%-4zu", goal->sense == AT_MOST ? "<=" : ">=", goal->limit,
               count - missed, count);
    printf(" %s\n", worst.name);
}

void bench_print_ratios(bool each)
{
    if (result_count == 0)
        return;
    printf("\n%-60s %9s %9s %-8s %-9s %s\n", "Ratios within this run", "geo. mean", "worst", "goal",
           "  met", "worst case");
    for (size_t i = 0; i < comparison_count; i++) {
        size_t first = 0;
        while (comparisons[first].goal != comparisons[i].goal)
            first++;
        if (first == i)
            print_goal(comparisons[i].goal, each);
    }
}
