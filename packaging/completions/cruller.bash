# Completion for cruller. The words come from its --help, so they are never out of date.
_cruller() {
  local word=${COMP_WORDS[COMP_CWORD]} subcommands subcommand candidate
  subcommands=$("$1" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\) .*/\1/p')
  for candidate in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ -z $subcommand ]] && grep -qxF -- "$candidate" <<<"$subcommands" && subcommand=$candidate
  done
  if [[ $3 == --target || $3 == --device ]]; then
    local last=${word##*,}
    mapfile -t COMPREPLY < <(compgen -P "${word%"$last"}" -W "$("$1" --help | sed -n 's/^Targets: //p')" -- "$last")
  elif [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$("$1" $subcommand --help | grep '^  -' | grep -o -- '--[a-z-]\+')" -- "$word")
  elif [[ -z $subcommand && $3 != --cache-dir && $3 != --compiler ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$subcommands" -- "$word")
  fi
}
complete -o default -F _cruller cruller
