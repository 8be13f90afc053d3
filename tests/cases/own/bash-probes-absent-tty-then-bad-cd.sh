# title: bash finds no /dev/tty as it starts, and then fails on a mistyped folder
# message: No such file or directory
# cause: not-confinement
. "$KIT/lib.sh"
need bwrap
if ! walled; then mkdir build; fi
bwrap --ro-bind / / --tmpfs /dev --dev-bind /dev/null /dev/null "$@" bash -c 'cd build'
