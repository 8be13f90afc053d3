# title: a tool ignores a refused mount and rejects an amount
# message: amount
# cause: not-confinement
. "$KIT/lib.sh"
mkdir m
value=0
if walled; then value=1; fi
as_nobody "$@" /usr/bin/python3 -c "
import ctypes, sys
ctypes.CDLL(None).mount(b'none', b'm', b'tmpfs', 0, None)
if $value: sys.exit('the amount must be positive')"
