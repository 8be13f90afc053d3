# title: bash appends outside its Landlock tree
# message: Permission denied
# cause: landlock-fs
# subject: profile
. "$KIT/lib.sh"
mkdir w && touch profile
allowed=$T
if walled; then allowed=$T/w; fi
wall --ro / --rw /dev --rw "$allowed" -- "$@" bash -c 'echo x >>profile'
