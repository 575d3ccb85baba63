# Building the kiosk's disk in `work`, from Debian 12 and the packages of scripts/package.

files=$work/files

# What goes in beside the packages.
gather_files() {
  cmake -S examples/camera -B "$work/camera" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_PREFIX_PATH="$PWD/build/release/stage/usr"
  ninja -C "$work/camera"
  rm -rf "$files"
  install -D -t "$files/usr/local/bin" "$work/camera/camera" build/tests/kiosk/kiosk-{cache,frames}
  install -D -m 644 -t "$files/etc/systemd/system" examples/camera/camera.service
  cp -r tests/kiosk/root/. "$files"
  install -D -m 644 -t "$files/root" build/packages/cruller-example_*.deb

  # The next release of the compiler: the same program, under a later version.
  rm -rf "$work/later"
  dpkg-deb -R build/packages/cruller-compiler_*.deb "$work/later"
  sed -i '/^Version:/s/$/+1/' "$work/later/DEBIAN/control"
  dpkg-deb -Znone --root-owner-group -b "$work/later" "$files/root/later-compiler.deb"

  mkdir -p "$work/programs"
  build/tests/kiosk/kiosk-cache sources "$work/programs" 300
  build/release/cruller --compiler build/release/cruller-compiler --cache-dir none \
    bundle -o "$files/root/programs.bundle" "$work"/programs/*.cl --target x86-64-v2
}

build_image() {
  rm -rf --one-file-system "$work/root"
  # Mesa, v4l-utils and Redis are there for the tests alone. A kiosk needs only a kernel and an init.
  local packages=(linux-image-amd64 systemd-sysv udev kmod libegl1 libgles2 libgl1-mesa-dri v4l-utils redis-server)
  local unused=(/usr/share/{doc,man,locale}/'*' /lib/modules/'*'/kernel/{sound,net,drivers/{net,scsi,infiniband,gpu/drm/amd}}/'*')
  mmdebstrap --variant=essential --include="${packages[*]}" "${unused[@]/#/--dpkgopt=path-exclude=}" \
    --include="$(echo "$PWD"/build/packages/cruller_*.deb)" --include="$(echo "$PWD"/build/packages/cruller-compiler_*.deb)" \
    --hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount \
    --essential-hook="sync-in $files /" \
    --customize-hook='chroot "$1" useradd --groups video viewer' \
    --customize-hook='chroot "$1" useradd stranger' \
    --customize-hook='chroot "$1" systemctl enable cruller.socket test-shell.service' \
    --customize-hook='chroot "$1" systemctl disable redis-server.service' \
    --customize-hook='chroot "$1" systemctl mask getty.target' \
    bookworm "$work/root"
  cp -L "$work"/root/{vmlinuz,initrd.img} "$work"
  rm -f "$work/root.img"
  mke2fs -q -t ext4 -d "$work/root" "$work/root.img" 2G
}
