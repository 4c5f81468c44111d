import sys

from clivet_runtime.cli import main

sys.exit(main())
