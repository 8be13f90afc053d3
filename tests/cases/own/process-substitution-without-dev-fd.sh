# title: bash process substitution in a /dev without fd
# message: No such file or directory
# cause: device-absent
# subject: /dev/fd
. "$KIT/lib.sh"
need bwrap
link="--symlink /proc/self/fd /dev/fd"
if walled; then link=; fi
bwrap --ro-bind / / --proc /proc --tmpfs /dev --dev-bind /dev/null /dev/null $link "$@" bash -c 'cat <(echo hi)'
