# title: git cannot lay out a repository on a nearly empty volume
# message: No space left on device
# cause: inodes-full
# subject: workspace
. "$KIT/lib.sh"
need git
inodes=1000
if walled; then inodes=10; fi
mkdir workspace && mount -t tmpfs -o size=32m,nr_inodes=$inodes workspace workspace
HOME=$T "$@" git init -q workspace/project
