"""`python -m mtcombine`."""

import sys

from mtcombine.cli.main import main

sys.exit(main())
