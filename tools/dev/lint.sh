# The linters, and the checks of the project's structure. Read by ./dev.
# shellcheck shell=bash disable=SC2154

project_files() {
    git -C "$root" ls-files --cached --others --exclude-standard
}

# check PATTERN COMMAND...: runs the command on those of `files` that match, if any do.
check() {
    local matching
    mapfile -t matching < <(printf '%s\n' "${files[@]}" | grep -E "$1")
    [ ${#matching[@]} -eq 0 ] || "${@:2}" "${matching[@]}" || failed+=("${*:2}")
}

headers_compile_alone() {
    local header status=0 flags=(-Iinclude -Wall -Wextra -Wpedantic -Werror -fsyntax-only)
    for header; do
        "${CC:-cc}" -std=c17 "${flags[@]}" -x c "$header" || status=1
        "${CXX:-c++}" -std=c++11 "${flags[@]}" -x c++ "$header" || status=1
    done
    return $status
}

libraries_export_only_still_names() {
    meson compile -C build stillframe:static_library stillframe:shared_library >/dev/null || return
    local names
    names=$(nm -gj --defined-only build/libstillframe.a && nm -Dj --defined-only build/libstillframe.so)
    grep -q '^still_' <<<"$names" && ! grep -vE '^still_|:$|^$' <<<"$names"
}

# Embree's adapter can be parsed only with Embree's headers.
tidy() {
    local name parsable=()
    for name; do
        [[ $name == bench/embree.c && -z $peers ]] || parsable+=("$name")
    done
    python3 tools/dev/tidy.py build "${parsable[@]}"
}

# Python's tests need no annotations.
typed_python() {
    local typed
    mapfile -t typed < <(printf '%s\n' "$@" | grep -v '^tests/')
    [ ${#typed[@]} -eq 0 ] || mypy "${typed[@]}"
}

dev_lint() {
    need "${test_packages[@]}" "${bench_packages[@]}" "${lint_packages[@]}"
    local peers files failed=()
    peers=$(find_peers)
    configure build -Dbenchmarks=enabled -Dpeers="$peers"
    if [ $# -gt 0 ]; then
        mapfile -t files < <(realpath --relative-to="$root" "$@")
    else
        mapfile -t files < <(project_files)
    fi
    cd "$root" || exit
    check '\.(c|h|cpp)$' clang-format --dry-run -Werror
    check '\.(c|h|cpp)$' python3 tools/dev/includes.py
    check '^include/.*\.h$' headers_compile_alone
    check '\.c$|^index/lanes\.h$' tidy
    check '\.py$' flake8
    check '\.py$' typed_python
    check '\.sh$|^dev$|/run$' shellcheck --external-sources
    [ $# -gt 0 ] || libraries_export_only_still_names || failed+=("exported names")
    [ ${#failed[@]} -eq 0 ] || fail "$(printf 'Failed: %s\n' "${failed[@]}")"
    echo "The linters found nothing."
}

dev_format() {
    need clang-format git
    cd "$root" || exit
    project_files | grep -E '\.(c|h|cpp)$' | xargs clang-format -i
}
