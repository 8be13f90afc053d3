# title: a thread prints a denial and dies, while the main thread runs out of space
# message: No space left on device
# cause: disk-full
# subject: out
. "$KIT/lib.sh"
size=4m
if walled; then size=64k; fi
mkdir out && mount -t tmpfs -o size=$size,mode=777 none out
as_nobody "$@" /usr/bin/python3 -c '
import os, threading
tuner = threading.Thread(target=os.nice, args=(-5,))
tuner.start(); tuner.join()
open("out/result", "wb").write(bytes(1 << 20))'
