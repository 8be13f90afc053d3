# title: one write is cut short by a full volume; the file size limit is a decoy
# message: wrote
# cause: disk-full
# subject: volume
. "$KIT/lib.sh"
size=8m
if walled; then size=256k; fi
mkdir volume && mount -t tmpfs -o size=$size volume volume
prlimit --fsize=67108864 "$@" /usr/bin/python3 -c '
import os, sys
done = os.write(os.open("volume/snapshot", os.O_WRONLY | os.O_CREAT), bytes(1 << 20))
if done < 1 << 20:
    sys.exit(f"snapshot: wrote {done} of {1 << 20} bytes")'
