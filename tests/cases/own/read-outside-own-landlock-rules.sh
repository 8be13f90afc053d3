# title: the command confines itself with Landlock and leaves out its input
# message: Permission denied
# cause: landlock-fs
# subject: items.json
. "$KIT/lib.sh"
need jq
mkdir input && echo '[]' >input/items.json
rule="--ro $T/input"
if walled; then rule=; fi
"$@" wall --ro /usr --ro /etc $rule -- jq length "$T/input/items.json"
