# title: a regular file cannot be polled
# message: Operation not permitted
# cause: not-confinement
. "$KIT/lib.sh"
touch f
what='os.pipe()[0]'
if walled; then what='os.open("f", 0)'; fi
in_container '.linux.seccomp = $seccomp' "$@" /usr/bin/python3 -c "import os, select; select.epoll().register($what)"
