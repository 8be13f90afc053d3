# title: a thread cannot start after a PID namespace was unshared without a fork
# message: can't start new thread
# cause: pidns-unentered
. "$KIT/lib.sh"
fork=--fork
if walled; then fork=; fi
"$@" unshare --pid $fork /usr/bin/python3 -c '
from concurrent.futures import ThreadPoolExecutor
ThreadPoolExecutor().submit(int).result()'
