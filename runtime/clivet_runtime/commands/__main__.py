import sys

from clivet_runtime.commands import main

sys.exit(main())
