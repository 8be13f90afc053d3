# title: a worker shrugs off a denial, and the parent fails on its input
# message: ValueError
# cause: not-confinement
. "$KIT/lib.sh"
mkdir cache; mount --bind -o ro cache cache; v=1
if walled; then v=x; fi
"$@" /usr/bin/python3 -c '
import concurrent.futures, os, sys
with concurrent.futures.ProcessPoolExecutor(1) as pool:
    print("no cache:", pool.submit(os.mkdir, "cache/shard").exception(), file=sys.stderr)
int(sys.argv[1])' $v
