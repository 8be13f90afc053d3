# title: the error is printed as JSON on standard output
# message: "errno": 13
# cause: file-mode
# subject: token
. "$KIT/lib.sh"
mode=644
if walled; then mode=600; fi
install -m $mode /dev/null token
as_nobody "$@" /usr/bin/python3 -c '
import json, sys
try:
    open("token")
except OSError as error:
    print(json.dumps({"errno": error.errno, "path": error.filename}))
    sys.exit(1)'
