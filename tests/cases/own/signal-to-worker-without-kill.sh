# title: a root supervisor cannot signal the worker that it started as another user
# message: Operation not permitted
# cause: cap-missing
# subject: CAP_KILL
. "$KIT/lib.sh"
caps=+kill
if walled; then caps=-kill; fi
setpriv --bounding-set=$caps "$@" /usr/bin/python3 -c '
import subprocess
subprocess.Popen(["cat"], user=65534, stdin=subprocess.PIPE).terminate()'
