"""Wine says that it is Windows, but enforces no access list and no restricted token."""

import sys
lazy import ctypes


def under_wine() -> bool:
    if sys.platform == "win32":
        return hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")
    return False
