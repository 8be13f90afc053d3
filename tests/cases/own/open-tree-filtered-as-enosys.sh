# title: the new mount API looks absent from the kernel, but it is a filter that says ENOSYS
# message: Function not implemented
# cause: seccomp-errno
# subject: open_tree
. "$KIT/lib.sh"
need perl
mkdir volume
call=swapon
if walled; then call=open_tree; fi
# 428 is open_tree, here with OPEN_TREE_CLONE.
wall --errno $call:38 -- "$@" perl -e '
	syscall(428, -100, my $path = "volume", 1) >= 0 or die "cannot clone the volume: $!\n"'
