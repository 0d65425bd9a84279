// The C++ side of bench.h.
#include "bench/bench.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <deque>
#include <string>
#include <vector>

struct bench_run {
    benchmark::State &state;
    size_t items = 1;
    bool failed = false;
};

namespace
{

bool any_failed = false;

// Records each result on its way to the usual display.
class Recorder : public benchmark::BenchmarkReporter
{
    BenchmarkReporter *display = benchmark::CreateDefaultDisplayReporter();

    bool ReportContext(const Context &context) override
    {
        return display->ReportContext(context);
    }

    void ReportRuns(const std::vector<Run> &runs) override
    {
        display->ReportRuns(runs);
        for (const Run &run : runs) {
            if (run.run_type != Run::RT_Iteration)
                continue;
            const std::string &name = run.run_name.function_name;
            for (const auto &[figure, counter] : run.counters)
                bench_record(figure == "each" ? bench_name("%s", name.c_str())
                                              : bench_name("%s:%s", name.c_str(), figure.c_str()),
                             counter.value);
        }
    }

    void Finalize() override
    {
        display->Finalize();
    }
};

auto *add(const char *name, bench_body *body, const void *argument, size_t size)
{
    const char *bytes = static_cast<const char *>(argument);
    auto call = [body, copy = std::vector<char>(bytes, bytes + size)](benchmark::State &state) {
        bench_run run{state};
        body(&run, copy.data());
        any_failed |= run.failed;
        if (run.failed)
            state.counters.clear();
        else if (run.items > 0)
            state.counters["each"] = benchmark::Counter(
                static_cast<double>(run.items),
                benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
    };
    return benchmark::RegisterBenchmark(name, call)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

} // namespace

const char *bench_name(const char *format, ...)
{
    static std::deque<std::string> names;
    char name[512];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return names.emplace_back(name).c_str();
}

void bench_add(const char *name, bench_body *body, const void *argument, size_t size)
{
    add(name, body, argument, size);
}

void bench_add_once(const char *name, bench_body *body, const void *argument, size_t size)
{
    add(name, body, argument, size)->Iterations(1);
}

bool bench_next(bench_run *run)
{
    return run->state.KeepRunning();
}

void bench_pause(bench_run *run)
{
    run->state.PauseTiming();
}

void bench_resume(bench_run *run)
{
    run->state.ResumeTiming();
}

void bench_items(bench_run *run, size_t count)
{
    run->items = count;
}

void bench_figure(bench_run *run, const char *figure, double value)
{
    run->state.counters[figure] = value;
}

bool bench_check(bench_run *run, bool holds, const char *complaint)
{
    if (!holds) {
        run->failed = true;
        run->state.SkipWithError(complaint);
    }
    return holds;
}

double bench_seconds()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

void bench_start(int *argc, char **argv, void (*usage)())
{
    // There are over a thousand cases. This comes first, so that the user's own option wins.
    static char brief[] = "--benchmark_min_time=0.03";
    static std::vector<char *> arguments(argv, argv + *argc);
    arguments.insert(arguments.begin() + 1, brief);
    ++*argc;
    benchmark::Initialize(argc, arguments.data(), usage);
    std::copy_n(arguments.begin(), *argc, argv);
    benchmark::AddCustomContext("kernels", still_isa());
}

bool bench_run_all()
{
    Recorder recorder;
    size_t matched = benchmark::RunSpecifiedBenchmarks(&recorder);
    benchmark::Shutdown();
    return matched > 0 && !any_failed;
}
