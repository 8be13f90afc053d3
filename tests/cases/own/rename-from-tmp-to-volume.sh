# title: an upload cannot be renamed into place from another mount
# message: EXDEV
# cause: mount-crossing
. "$KIT/lib.sh"
need node
mkdir incoming store
if walled; then mount -t tmpfs store store; fi
touch incoming/upload
"$@" node -e 'fs.renameSync("incoming/upload", "store/upload")'
