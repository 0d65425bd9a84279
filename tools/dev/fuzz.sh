# ./dev fuzz. Read by ./dev, which sets `root` and defines what this calls.
# shellcheck shell=bash disable=SC2154

# dev_fuzz [SECONDS [TARGET...]]: with no time, a fixed number of runs from a fixed seed.
dev_fuzz() {
    [[ ${1:-1} =~ ^[1-9][0-9]*$ ]] || fail "The time to fuzz is a whole number of seconds, not '$1'."
    need "${library_packages[@]}" clang libclang-rt-dev libcmocka-dev libcsv-dev
    local -A runs=([calls]=400 [geometry]=1500 [recording]=1000 [table]=20000)
    local -A seeds=([recording]=tests/recording/golden [table]=tests/fuzz/tables)
    local targets=("${@:2}") target folder=$root/build-fuzz
    [ ${#targets[@]} -gt 0 ] || targets=(calls geometry recording table)
    CC=clang configure build-fuzz -Dtests=enabled -Dtools=disabled -Dpython=disabled \
        -Dbenchmarks=disabled
    ninja -C "$folder" "${targets[@]/#/tests/fuzz/fuzz_}"

    for target in "${targets[@]}"; do
        local corpus=$folder/corpus/$target log=$folder/$target.log length=("-max_total_time=${1:-}")
        if [ $# = 0 ]; then
            corpus=$corpus-brief
            rm -rf "$corpus"
            length=(-seed=1 "-runs=${runs[$target]}")
        fi
        mkdir -p "$corpus"
        UBSAN_OPTIONS=print_stacktrace=1 "$folder/tests/fuzz/fuzz_$target" "${length[@]}" \
            -timeout=120 -len_control=0 -artifact_prefix="$folder/$target-" "$corpus" \
            ${seeds[$target]:+"$root/${seeds[$target]}"} 2>"$log" || fail "$(tail -n 60 "$log")"
        echo "$target: $(tail -n 1 "$log")"
    done
}
