"""`python -m boltzscape` is the `boltzscape` command."""

import sys

from boltzscape.cli import main

sys.exit(main())
