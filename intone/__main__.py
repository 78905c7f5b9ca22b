import sys

from intone.cli import main

sys.exit(main())
