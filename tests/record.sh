# record.sh COMPILER ARGUMENT...: notes the command in compilations.txt, for clang-tidy, and runs it.
# It is plain sh, because it runs for every file.
IFS='	'
printf '%s\n' "$*" >>compilations.txt
exec "$@"
