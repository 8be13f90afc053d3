# title: tmpfs rejects an option's name, in a user namespace that may mount it
# message: wrong fs type
# cause: not-confinement
. "$KIT/lib.sh"
option=size
if walled; then option=szie; fi
mkdir scratch
unshare --map-root-user --mount wall --errno swapon:1 -- "$@" mount -t tmpfs -o $option=1m scratch scratch
