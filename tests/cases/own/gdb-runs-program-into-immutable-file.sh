# title: the command is gdb, and the program under it meets an immutable file
# message: Operation not permitted
# cause: file-immutable
# subject: state.db
. "$KIT/lib.sh"
need gdb chattr
touch state.db
chattr +i state.db || skip "needs file attributes on tmpfs"
if ! walled; then chattr -i state.db; fi
HOME=$T "$@" gdb -nx -batch-silent -readnever -return-child-result -ex run --args /usr/bin/unlink "$T/state.db"
