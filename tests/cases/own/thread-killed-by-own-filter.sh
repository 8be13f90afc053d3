# title: the command loads a filter, and a second thread's fdatasync kills the whole process
# cause: seccomp-kill
# subject: fdatasync
. "$KIT/lib.sh"
call=swapon
if walled; then call=fdatasync; fi
"$@" wall --kill $call -- /usr/bin/python3 -c '
import os, threading
journal = os.open("journal", os.O_WRONLY | os.O_CREAT)
flusher = threading.Thread(target=os.fdatasync, args=(journal,))
flusher.start()
flusher.join()'
