# title: a program that has started a thread cannot enter a new user namespace
# message: Invalid argument
# cause: multithreaded-caller
. "$KIT/lib.sh"
threads=0
if walled; then threads=1; fi
"$@" /usr/bin/python3 -c '
import ctypes, os, sys, threading
for _ in range(int(sys.argv[1])):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
if ctypes.CDLL(None, use_errno=True).unshare(0x10000000):
    sys.exit("cannot isolate the job: " + os.strerror(ctypes.get_errno()))' $threads
