# What the tests of installations share, with scripts/release-check.
# shellcheck shell=bash

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect WHAT ACTUAL EXPECTED
expect() { [ "$2" = "$3" ] || fail "$1: got '$2', expected '$3'"; }

# Makes $scratch, where any user can work, with a program to profile and the test cluster.
make_scratch() {
    umask 022
    scratch=$(mktemp -d /tmp/nestprof-install.XXXXXX)
    trap 'rm -rf "$scratch"' EXIT
    chmod 777 "$scratch"
    cd "$scratch" || exit
    cp "$source_dir"/tests/programs/{busy.c,work.h} "$source_dir/scripts/with-slurm" .
    gcc -O2 -g busy.c -o busy
}

# as_user COMMAND...: without root's rights or our environment. The checkout and the folders in
# $hidden are empty, and $mounts holds more options for bwrap.
hidden=() mounts=()
as_user() {
    local folder options=(--dev-bind / /) user=()
    for folder in "${hidden[@]}" "$source_dir"; do options+=(--tmpfs "$folder"); done
    [ "$EUID" != 0 ] || user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    bwrap "${options[@]}" "${mounts[@]}" "${user[@]}" env -i PATH=/usr/bin:/bin HOME="$scratch" "$@"
}

# expect_four_ranks PROFILE NESTPROF...: each ran `busy 0.2`, two on each node.
expect_four_ranks() {
    local report=(as_user "${@:2}" report "$1" --format json --table)
    expect "complete" "$("${report[@]}" summary | jq '.[].complete')" true
    expect "ranks" "$("${report[@]}" threads | jq -r 'map("\(.rank)@\(.host)") | sort | join(" ")')" \
        "0@n1 1@n1 2@n2 3@n2"
    expect "the hottest loop" \
        "$("${report[@]}" hotspots | jq -r '.[0] | "\(.file | sub(".*/"; "")) \(.threads)"')" "work.h 4"
    expect "0.8 s in main" "$("${report[@]}" loops | jq '
        map(select(.kind == "function" and .name == "main").time) | add | . > 0.6 and . < 1')" true
    [ "$(stat -c %u "$1")" != 0 ] || fail "root wrote the profile"
}

# main_job NESTPROF
main_job() {
    local folder
    folder=$(as_user mktemp -d "$scratch/my results.XXX")
    as_user ./with-slurm "$1" run -o "$folder/first job.db" -- srun -N2 --ntasks-per-node=2 ./busy 0.2
    expect_four_ranks "$folder/first job.db" "$1"
    as_user "$1" report "$folder/first job.db" -o "$folder/the page.html"
    grep -q work.h "$folder/the page.html" || fail "the page lacks the loop"
}

# expect_module PREFIX: its modulefile gives the program and the man page, and takes them back.
expect_module() {
    # Through a link, as a centre would add it to its own modules.
    rm -rf modules
    mkdir -p modules/nestprof
    ln -s "$1"/share/modulefiles/nestprof/* modules/nestprof
    # shellcheck disable=SC2016 # the inner shell expands these
    local script='
        module() { eval "$(modulecmd bash "$@")"; }
        module load nestprof
        command -v nestprof
        man -w nestprof
        for folder in ${XDG_DATA_DIRS//:/ }; do ls "$folder/bash-completion/completions/nestprof" && break; done
        module unload nestprof
        echo "$PATH ${MANPATH-unset}"'
    local manpath
    for manpath in "" /usr/share/man; do
        expect "the module" \
            "$(as_user env MODULEPATH="$scratch/modules" ${manpath:+MANPATH=$manpath} bash -c "$script")" \
            "$(printf '%s\n' "$1"/{bin/nestprof,share/man/man1/nestprof.1} \
                "$1/share/bash-completion/completions/nestprof" "/usr/bin:/bin ${manpath:-unset}")"
    done
}
