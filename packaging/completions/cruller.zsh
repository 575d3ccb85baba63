#compdef cruller
# The words come from cruller's --help, so they are never out of date.
local -a described names subcommand
described=(${(f)"$($words[1] --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\) \+/\1:/p')"})
names=(${described%%:*})
subcommand=($words[2,CURRENT-1])
subcommand=(${subcommand:*names})
if [[ $words[CURRENT-1] == --(target|device) ]]; then
  compset -P '*,'
  compadd -- $($words[1] --help | sed -n 's/^Targets: //p')
elif [[ $PREFIX == -* ]]; then
  compadd -- $($words[1] $subcommand[1] --help | grep '^  -' | grep -o -- '--[a-z-]\+')
elif [[ -z $subcommand && $words[CURRENT-1] != --(cache-dir|compiler) ]]; then
  _describe subcommand described
else
  _files
fi
