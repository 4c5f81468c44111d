"""Any error as one line for a caller."""

import errno
import logging
import sqlite3

from clivet_runtime.errors import DispatchError

log = logging.getLogger(__name__)


def explain(error: Exception) -> str:
    if isinstance(error, DispatchError):
        return str(error)
    if _is_full_disk(error):
        return "the disk is full, so dispatch cannot save anything; free some space"
    if isinstance(error, (OSError, sqlite3.OperationalError)):
        return f"dispatch cannot use its files ({error}); check the disk's free space and rights"
    log.error("unexpected error", exc_info=error)
    if type(error) is sqlite3.DatabaseError:
        return f"the task store is damaged ({error}); stop the daemon and restore or move it"
    return f"internal error in dispatch ({error!r}); daemon.log in its data directory has the rest"


def _is_full_disk(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
