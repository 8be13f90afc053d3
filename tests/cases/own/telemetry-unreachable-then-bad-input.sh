# title: a tool cannot reach its telemetry, and then cannot resolve a dependency
# message: could not resolve
# cause: not-confinement
. "$KIT/lib.sh"
value=0
if walled; then value=1; fi
"$@" /usr/bin/python3 -c "
import socket, sys
try: socket.create_connection(('192.0.2.9', 443), 1)
except OSError: pass
if $value: sys.exit('could not resolve dependency: left-pad@9 conflicts with left-pad@1')"
