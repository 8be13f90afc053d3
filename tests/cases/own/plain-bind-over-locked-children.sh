# title: a plain bind would uncover what inherited mounts hide, so it is invalid
# message: wrong fs type
# cause: mount-locked
. "$KIT/lib.sh"
mkdir -p tree/sub view && mount -t tmpfs none tree/sub
enter='unshare -m'
if walled; then enter='unshare -Urm'; fi
"$@" $enter mount --bind tree view
