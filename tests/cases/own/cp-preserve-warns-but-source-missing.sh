# title: cp -a quietly cannot keep owners, and one source is missing
# message: No such file or directory
# cause: not-confinement
. "$KIT/lib.sh"
touch a && mkdir -m 777 out
if ! walled; then touch b; fi
as_nobody "$@" cp -a b a out/
