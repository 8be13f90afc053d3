# title: root with every capability cannot mount under a Docker-like profile
# message: mount: 
# cause: apparmor
. "${0%/*}/lib"
mkdir point
in_profile 'deny mount,' "$@" mount -t tmpfs tmpfs point
