"""Where the bundle starts."""

import sys

from netwright.child.process import act_as_child
from netwright.cli import main

act_as_child()
sys.exit(main())
