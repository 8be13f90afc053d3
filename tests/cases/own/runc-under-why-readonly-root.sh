# title: heptad is outside, and the container's root is read-only
# message: Read-only file system
# cause: mount-readonly
. "$KIT/lib.sh"
need runc jq
mkdir -p bundle/rootfs/usr bundle/rootfs/etc && runc spec -b bundle
for d in bin lib lib64; do ln -s usr/$d bundle/rootfs/$d; done
readonly=false
if walled; then readonly=true; fi
jq ".root.readonly = $readonly"' | .process += {terminal: false, args: ["ln", "-s", "UTC", "/etc/localtime"]}
  | .mounts += [{destination: "/usr", source: "/usr", type: "bind", options: ["rbind", "ro"]}]' bundle/config.json >edited
mv edited bundle/config.json
"$@" runc --root "$SCRATCH/runc" run -b bundle "case-$$"
