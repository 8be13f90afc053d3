# title: a wrapper that wraps itself runs out of nesting depth, with no count used up
# message: No space left on device
# cause: namespace-limit
. "$KIT/lib.sh"
# The depth is fixed in the kernel, so the control run nests less.
depth=4
if walled; then depth=40; fi
cat >wrap <<'END'
[ "$1" = 0 ] || exec unshare --map-root-user sh wrap $(($1 - 1))
END
"$@" sh wrap $depth
