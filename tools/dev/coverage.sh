# ./dev coverage. Read by ./dev, which sets `root` and defines what this calls.
# shellcheck shell=bash disable=SC2154

# covers REPORT KIND LEAST: reads the counts on lcov's line "KIND...: 99.8% (16441 of 16479 KIND)".
covers() {
    local reached total
    read -r reached total < <(sed -nE "s/^ *$2\.+: .*\(([0-9]+) of ([0-9]+) .*/\1 \2/p" <<<"$1") ||
        fail "No $2 were measured."
    ((100 * reached >= $3 * total)) || fail "The tests reach less than $3% of the library's $2."
}

# A kernel's line counts as reached if any instruction set reached it. Debian 12's gcovr cannot
# merge them, since a function's line differs between the sets.
dev_coverage() {
    need "${test_packages[@]}" lcov
    configure build-coverage "${instrumented[@]}" -Doptimization=0 -Db_coverage=true \
        -Db_ndebug=true -Dc_args=-fprofile-update=atomic
    local folder=$root/build-coverage branches=(--rc lcov_branch_coverage=1) objects=() each summary
    find "$folder" -name '*.gcda' -delete
    run_tests build-coverage --timeout-multiplier 8 --no-suite model "$@"

    for each in "$folder"/lib{common,kernels_*}.a.p; do
        objects+=(--directory "$each")
    done
    lcov --quiet "${branches[@]}" --capture "${objects[@]}" --include "$root/*" \
        --output-file "$folder/counts.info" 2>"$folder/lcov.log" || fail "$(cat "$folder/lcov.log")"
    genhtml --quiet "${branches[@]}" --output-directory "$folder/report" "$folder/counts.info"
    summary=$(lcov "${branches[@]}" --summary "$folder/counts.info" 2>&1)
    echo "$summary"
    echo "Open build-coverage/report/index.html."
    covers "$summary" lines 95
    covers "$summary" branches 90
}
