#!/bin/sh
# manual_page.sh PROGRAM SUMMARY: writes a man page from the program's --help, and from that of each tool it lists.
set -eu
program=$1 summary=$2
name=${program##*/}

# A usage, a table and whatever is indented keep their layout. Other lines are prose.
to_roff() {
    sed -e 's/\\/\\e/g; s/-/\\-/g; s/^[.'\'']/\\\&&/' | awk '
        /^$/ { print ".PP"; next }
        { keep = /^(Usage:| )/ }
        keep != kept { print keep ? ".nf" : ".fi"; kept = keep }
        { print }
        END { if (kept) print ".fi" }'
}

# describe [TOOL]...
describe() (
    help=$("$program" "$@" --help)
    if [ $# = 0 ]; then echo .SH DESCRIPTION; else echo ".SH $name $*"; fi
    printf '%s\n' "$help" | to_roff
    for tool in $(printf '%s\n' "$help" | sed -n '/its own --help/,$ s/^  \([a-z][a-z]*\)  .*/\1/p'); do
        describe "$@" "$tool"
    done
)

version=$("$program" --version)
printf '.TH %s 1 "" "Whimbrel %s"\n.SH NAME\n%s \\- %s\n' "$name" "${version##* }" "$name" "$summary"
describe
printf '.SH SEE ALSO\nThe manual, which starts at %s/README.md\n' "$DOCDIR"
