# title: the program is in the new root, but its ELF loader is not
# message: No such file or directory
# cause: interpreter-missing
. "$KIT/lib.sh"
mkdir -p root/bin && cp /usr/bin/true root/bin/tool
for file in $(ldd /usr/bin/true | grep -o '/[^ ]*'); do cp --parents "$file" root; done
if walled; then find root -name 'ld-linux*' -delete; fi
"$@" chroot root /bin/tool
