# title: a volume is mounted read-only, and its folder belongs to root as well
# message: Read-only file system
# cause: mount-readonly file-mode
# also: cap-missing
. "$KIT/lib.sh"
flag=rw mode=777
if walled; then flag=ro mode=755; fi
mkdir data && mount -t tmpfs -o $flag,mode=$mode data data
as_nobody "$@" mkdir "$T/data/pgdata"
