#!/bin/sh
# Teaches a fly the digits one after another, and tests it on all ten after each.
set -eu
here=$(dirname "$0")
out=${1:-build/class-by-class}

for digit in 0 1 2 3 4 5 6 7 8 9; do
    grep -e ',digit$' -e ",$digit\$" "$here/train.csv" | if [ "$digit" = 0 ]; then
        kenyon train - --engine fly --label digit --weight-bits 3 --holdout 0 --out "$out"
    else
        kenyon learn "$out" - --out "$out"
    fi >/dev/null
    printf 'After the %ss: ' "$digit"
    kenyon query "$out" "$here/test.csv" 2>&1 >/dev/null | sed -n 's/^note: accuracy: //p'
done
