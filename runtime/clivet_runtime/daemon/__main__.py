"""How a client starts the daemon of a home. A task waits for this, so it parses no options."""

import gc
import sys

gc.disable()  # Imports make little garbage, and would set off many collections.

from clivet_runtime.daemon import service  # noqa: E402

gc.freeze()
gc.enable()
sys.exit(service.main(sys.argv[1]))
