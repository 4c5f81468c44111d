import sys

from clivet.commands import main

sys.exit(main())
