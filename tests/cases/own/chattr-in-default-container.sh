# title: setting the immutable attribute needs a capability that containers lack
# message: Operation not permitted while setting flags
# cause: cap-missing
# subject: CAP_LINUX_IMMUTABLE
. "$KIT/lib.sh"
need chattr
touch pinned.conf
chattr +i pinned.conf && chattr -i pinned.conf || skip "needs file attributes on tmpfs"
edit='.linux.seccomp = $seccomp'
if ! walled; then edit="$edit"' | .process.capabilities[] += ["CAP_LINUX_IMMUTABLE"]'; fi
in_container "$edit" "$@" chattr +i pinned.conf
