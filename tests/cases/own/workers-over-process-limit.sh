# title: fork fails at RLIMIT_NPROC; the roomy pids cgroup is a decoy
# message: Resource temporarily unavailable
# cause: rlimit
# subject: RLIMIT_NPROC
. "$KIT/lib.sh"
# The limit counts all that a user has, so take a user who has nothing.
user="setpriv --reuid=$((200000 + $$)) --regid=65534 --clear-groups"
limit=100
if walled; then limit=10; fi
in_cgroup pids pids.max=200 $user prlimit --nproc=$limit "$@" /usr/bin/python3 -c '
import subprocess
workers = [subprocess.Popen(["cat"], stdin=subprocess.PIPE) for _ in range(16)]
for worker in workers:
    worker.communicate()'
