# Starting a QEMU guest, and talking to its root shell on the second serial port. `work` is the folder of its files.

qemu=

# start_guest KERNEL_OPTIONS QEMU_OPTION...: a machine like an old Atom, with no network.
start_guest() {
  rm -f "$work"/{shell,monitor}.{in,out}
  mkfifo "$work"/{shell,monitor}.{in,out}
  exec {to_shell}<>"$work/shell.in" {from_shell}<>"$work/shell.out" {to_monitor}<>"$work/monitor.in" \
    {from_monitor}<>"$work/monitor.out"
  qemu-system-x86_64 -nodefaults -nic none -display none -no-reboot -cpu Westmere -smp 1 -m 512 \
    -kernel "$work/vmlinuz" -initrd "$work/initrd.img" -append "root=/dev/vda console=ttyS0 quiet no_timer_check panic=-1 $1" \
    -chardev "file,id=console,path=$work/console.log,append=on" -serial chardev:console \
    -serial "pipe:$work/shell" -monitor "pipe:$work/monitor" "${@:2}" &
  qemu=$!
}

# Waits for the guest to end by itself.
await_guest() {
  wait "$qemu" 2>/dev/null || true
  qemu=
  exec {to_shell}>&- {from_shell}>&- {to_monitor}>&- {from_monitor}>&-
}

cut_power() {
  [[ -n $qemu ]] || return 0
  kill -KILL "$qemu" 2>/dev/null || true
  await_guest
}

# hear PATTERN: prints the shell's lines before one that matches, and fails after ten silent minutes.
hear() {
  local quiet=0 part line=
  while ((quiet < 600)) && kill -0 "$qemu" 2>/dev/null; do
    if IFS= read -r -t 1 -u "$from_shell" part; then
      line+=${part%$'\r'}
      [[ ! $line =~ $1 ]] || return 0
      echo "$line"
      line= quiet=0
    else
      line+=$part
      ((++quiet))
    fi
  done
  echo "The guest has stopped answering: see $work/console.log" >&2
  return 1
}

# guest COMMAND: runs one line in the guest, with its output and its status.
guest() {
  echo "($1) </dev/null 2>&1; printf '\\nstatus=%s\\n' \$?" >&"$to_shell"
  hear '^status=([0-9]+)$' && return "${BASH_REMATCH[1]}"
}

# monitor COMMAND: gives QEMU a command, waits until it is done, and sets `state`.
monitor() {
  printf '%s\ninfo status\n' "$1" >&"$to_monitor"
  while read -r -t 600 -u "$from_monitor" state; do [[ $state != 'VM status'* ]] || return 0; done
  return 1
}

# eventually COMMAND...: tries for about two minutes.
eventually() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 2
  done
}
