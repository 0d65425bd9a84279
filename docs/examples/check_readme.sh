#!/bin/sh
# Usage: check_readme.sh README EXAMPLE
# Succeeds when the C block in README is the text of EXAMPLE.
# shellcheck disable=SC2016 # The backticks are Markdown's.
sed -n '/^```c$/,/^```$/p' "$1" | sed '1d;$d' | diff -u "$2" -
