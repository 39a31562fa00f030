"""Prints each function of `clang -S` output, followed by the depths of its loops.

LLVM marks the header of each natural loop of the final machine code, so this owes
nothing to binary analysis. Irreducible cycles are not marked.
"""

import re
import sys
from pathlib import Path

FUNCTION = re.compile(r'\s*\.type\s+"?([^",]+)"?,\s*[@%]function')
HEADER = re.compile(r"(?:#|//).*This (?:Inner )?Loop Header: Depth=(\d+)")


def depths_by_function(lines):
    functions = {}
    depths = []
    for line in lines:
        if match := FUNCTION.match(line):
            depths = functions.setdefault(match[1], [])
        elif match := HEADER.search(line):
            depths.append(int(match[1]))
    return functions


if __name__ == "__main__":
    listing = Path(sys.argv[1]).read_text(errors="replace").splitlines()
    for name, found in depths_by_function(listing).items():
        print(name, *sorted(found))
