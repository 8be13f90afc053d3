# title: the first folder is read-only, the second works, and a bad number ends it
# message: invalid literal
# cause: not-confinement
. "$KIT/lib.sh"
mkdir system && mount -t tmpfs -o ro none system
value=1
if walled; then value=one; fi
"$@" /usr/bin/python3 -c '
import sys
for folder in "system", ".":
    try:
        log = open(folder + "/app.log", "w")
        break
    except OSError as error:
        print("warning:", error, file=sys.stderr)
int(sys.argv[1])' $value
