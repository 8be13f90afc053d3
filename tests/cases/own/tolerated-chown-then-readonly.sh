# title: a tolerated chown comes before the write that matters
# message: Read-only file system
# cause: mount-readonly
# subject: state
. "$KIT/lib.sh"
touch data && mkdir state
flags=rw
if walled; then flags=ro; fi
mount -t tmpfs -o $flags,mode=777 none state
as_nobody "$@" sh -c 'chown 1 data || true; date >state/started'
