# title: a build script enters a chroot, where bwrap then blames the kernel's settings
# message: bwrap: No permissions
# cause: userns-in-chroot
. "$KIT/lib.sh"
need bwrap
mkdir buildroot
mount --rbind / buildroot
root=/
if walled; then root=$T/buildroot; fi
"$@" chroot --userspec=65534:65534 "$root" bwrap --unshare-user --ro-bind / / true
