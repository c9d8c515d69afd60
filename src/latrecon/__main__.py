"""`python -m latrecon`."""

import sys

from latrecon.cli import main

sys.exit(main())
