# title: a pool's worker hands its error to the parent, and ends well
# message: Read-only file system
# cause: mount-readonly
. "$KIT/lib.sh"
mkdir cache
if walled; then mount --bind -o ro cache cache; fi
"$@" /usr/bin/python3 -c '
import concurrent.futures, os
with concurrent.futures.ProcessPoolExecutor(1) as pool:
    pool.submit(os.mkdir, "cache/shard").result()'
