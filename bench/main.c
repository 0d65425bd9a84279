#include "bench/engine.h"
#include "bench/groups.h"

#include <stdio.h>
#include <string.h>

static void usage(void)
{
    puts("Usage: stillframe-bench [OPTION...] [MODEL...]\n"
         "\n"
         "Times Stillframe, beside Embree and Jolt if it was built with them, and ends with a\n"
         "table of ratios. Each MODEL joins the built-in scenes, in the group `model`.\n"
         "\n"
         "  --benchmark_filter=REGEX     run only these cases, such as '^capture/'\n"
         "  --benchmark_list_tests       list the cases\n"
         "  --benchmark_min_time=SECONDS time each case for this long (0.03)\n"
         "  --benchmark_repetitions=N    repeat each case; ratios use the best\n"
         "  --benchmark_out=FILE         also write the results as JSON\n"
         "  --huge                       add 2,000,000 bodies and 10,000,000 triangles\n"
         "  --each-ratio                 print every ratio, not only each goal's mean and worst");
}

int main(int argc, char **argv)
{
    bench_start(&argc, argv, usage);
    bool each_ratio = false;
    add_query_cases();
    add_move_cases();
    add_capture_cases();
    add_thread_cases();
    add_picking_cases();
    add_step_cases();
    add_gameplay_cases();
    add_object_cases();
    add_index_cases();
    add_recording_cases();
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--each-ratio") == 0) {
            each_ratio = true;
        } else if (strcmp(argv[i], "--huge") == 0) {
            add_huge_cases();
        } else if (argv[i][0] == '-') {
            fprintf(stderr, "stillframe-bench: unknown option %s; try --help\n", argv[i]);
            return 2;
        } else {
            add_model(argv[i]);
        }
    }

    bool passed = bench_run_all();
    stage_clear();
    bench_print_ratios(each_ratio);
    return passed ? 0 : 1;
}
