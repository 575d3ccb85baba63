#compdef cruller
# The words come from cruller's --help, so they are never out of date.
local -a found
if [[ $words[CURRENT-1] == --(target|device) ]]; then
  compadd -- $($words[1] --help | sed -n 's/^Targets: //p')
elif [[ $PREFIX == -* ]]; then
  compadd -- $($words[1] ${words[2]:#-*} --help | grep '^  -' | grep -o -- '--[a-z-]\+')
elif (( CURRENT == 2 )); then
  found=(${(f)"$($words[1] --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\) \+/\1:/p')"})
  _describe subcommand found
else
  _files
fi
