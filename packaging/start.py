"""Where the bundle starts."""

import sys

from netwright.analysis.child.process import act_as_child
from netwright.cli import main

act_as_child()
sys.exit(main())
