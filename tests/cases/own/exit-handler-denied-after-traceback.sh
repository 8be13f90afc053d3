# title: a program fails on its input, and then cannot remove its pid file
# message: invalid literal
# cause: not-confinement
. "$KIT/lib.sh"
mkdir -m 755 run && touch run/pid
value=1
if walled; then value=one; fi
as_nobody "$@" /usr/bin/python3 -c "import atexit, os; atexit.register(os.unlink, 'run/pid'); int('$value')"
