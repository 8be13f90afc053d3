# title: a clean step cannot remove a folder that is a mount point
# message: Device or resource busy
# cause: mount-busy
# subject: node_modules
. "$KIT/lib.sh"
mkdir -p app/node_modules
if walled; then mount -t tmpfs volume app/node_modules; fi
touch app/node_modules/index.js
"$@" rm -rf app
