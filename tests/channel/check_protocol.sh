#!/bin/sh
# Usage: check_protocol.sh SPIN MODEL FAULT
# Succeeds when a full search finds no error in the model, or with a FAULT other than 0, finds one.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$2" "$scratch/model.pml"
cd "$scratch"

"$1" -DFAULT="$3" -a model.pml
cc -w -DSAFETY -o search pan.c
./search -w20 | tee report
if [ "$3" = 0 ]; then
    grep -q 'errors: 0' report && ! grep -qE 'not completed|depth too small' report
else
    grep -q 'assertion violated' report
fi
