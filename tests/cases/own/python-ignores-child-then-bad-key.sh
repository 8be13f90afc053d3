# title: a program ignores a refused helper, and fails on its settings
# message: KeyError
# cause: not-confinement
. "$KIT/lib.sh"
key=port
if walled; then key=prot; fi
touch data
as_nobody "$@" /usr/bin/python3 -c "import subprocess; subprocess.run(['chown', '1', 'data']); {'port': 1}['$key']"
