# title: ENOSPC from a file watcher is the watch count and not the disk
# message: ENOSPC
# cause: sysctl-limit
# subject: max_inotify_watches
. "$KIT/lib.sh"
need node
mkdir src && (cd src && seq 20 | xargs mkdir)
limit=200
if walled; then limit=8; fi
# The limit is that of the new user namespace alone.
unshare -Ur sh -c 'echo $0 >/proc/sys/user/max_inotify_watches && exec "$@"' $limit "$@" node -e '
	for (const name of fs.readdirSync("src")) fs.watch("src/" + name, { persistent: false })'
