# cmocka and xxHash for another machine, from Debian's packages. Read by tools/cross/run.
# shellcheck shell=bash disable=SC2154

cache=${XDG_CACHE_HOME:-$HOME/.cache}/stillframe-cross

# Asks apt for cmocka's source with lists of its own, which leaves the system's as they are.
fetch_cmocka() (
    [ ! -d "$cache/cmocka" ] || return 0
    rm -rf "$cache/apt"
    mkdir -p "$cache/apt/"{lists/partial,parts,cmocka}
    cd "$cache/apt" || exit
    local origin
    # shellcheck disable=SC2016
    origin=$(apt-get indextargets --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Identifier: Packages' 'Origin: Debian' | sort -u)
    [ -n "$origin" ] || fail "The cross builds need Debian's package lists: run apt-get update."
    echo "deb-src ${origin//$'\n'/$'\n'deb-src }" >sources.list
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o "Dir::Cache=$PWD"
        -o "Dir::Etc::SourceParts=$PWD/parts" -o "Dir::State::Lists=$PWD/lists")
    "${apt[@]}" update
    "${apt[@]}" source --download-only cmocka
    tar -xf cmocka_*.orig.tar.xz -C cmocka --strip-components=1
    mv cmocka "$cache"
    rm -r "$cache/apt"
)

# describe FOLDER NAME VERSION LIBS: writes a pkg-config file.
describe() {
    printf 'Name: %s\nDescription: %s\nVersion: %s\nCflags: -I%s\nLibs: %s\n' \
        "$2" "$2" "$3" "$1/include" "$4" >"$1/$2.pc"
}

# prepare_dependencies TARGET TRIPLET: fills $cache/TARGET, with a cross file that points there.
prepare_dependencies() {
    local folder=$cache/$1 features=(-DHAVE_{INTTYPES_H,MALLOC_H,SIGNAL_H,STRINGS_H})
    [ ! -e "$folder/dependencies.ini" ] || return 0
    fetch_cmocka
    mkdir -p "$folder/include"
    cp "$cache/cmocka/include/cmocka.h" /usr/include/xxhash.h "$folder/include"
    features+=(-DHAVE_{SNPRINTF,VSNPRINTF,GCC_THREAD_LOCAL_STORAGE})
    "$2-gcc" -O1 -w "${features[@]}" -I"$cache/cmocka/include" -c "$cache/cmocka/src/cmocka.c" \
        -o "$folder/cmocka.o"
    "$2-ar" rcs "$folder/libcmocka.a" "$folder/cmocka.o"
    describe "$folder" cmocka "$(pkg-config --modversion cmocka)" "-L$folder -lcmocka"
    describe "$folder" libxxhash "$(pkg-config --modversion libxxhash)" ""
    printf "[properties]\npkg_config_libdir = '%s'\n" "$folder" >"$folder/dependencies.ini"
}
