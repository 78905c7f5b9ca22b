"""Starts Intone from a checkout: the same as `intone serve`."""

import sys

from intone.cli import main

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))
