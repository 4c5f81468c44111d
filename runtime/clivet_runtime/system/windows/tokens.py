"""Who a process runs as, and how far it is confined."""

import sys
from typing import Any, NamedTuple

import pywintypes
import win32api
import win32security

assert sys.platform == "win32"

MEDIUM_INTEGRITY = 0x2000
_ERROR_INVALID_PARAMETER = 87
_PROCESS_QUERY_LIMITED_INFORMATION = 0x1000
_SE_GROUP_LOGON_ID = 0xC0000000


class Token(NamedTuple):
    user: str
    logon: str
    """The SID of the logon session, or the user's for a process that has none."""
    restricted: bool
    integrity: int


def token_of(pid: int) -> Token:
    """Raises ProcessLookupError if it has gone, and PermissionError if it may not be inspected."""
    try:
        # pywin32 closes both handles when it drops them.
        process = win32api.OpenProcess(_PROCESS_QUERY_LIMITED_INFORMATION, False, pid)
        token = win32security.OpenProcessToken(process, win32security.TOKEN_QUERY)

        def field(kind: int) -> Any:
            return win32security.GetTokenInformation(token, kind)

        user = field(win32security.TokenUser)[0]
        logons = [
            sid
            for sid, attributes in field(win32security.TokenGroups)
            if attributes & _SE_GROUP_LOGON_ID == _SE_GROUP_LOGON_ID
        ]
        return Token(
            win32security.ConvertSidToStringSid(user),
            win32security.ConvertSidToStringSid(logons[0] if logons else user),
            bool(win32security.IsTokenRestricted(token)),
            field(win32security.TokenIntegrityLevel)[0].GetSubAuthority(0),
        )
    except pywintypes.error as error:
        kind = ProcessLookupError if error.winerror == _ERROR_INVALID_PARAMETER else PermissionError
        raise kind(f"cannot inspect process {pid}: {error.strerror}") from None


def security_attributes(sddl: str) -> Any:
    """Attributes for a new object, from the text form of its security descriptor."""
    attributes = win32security.SECURITY_ATTRIBUTES()
    attributes.bInheritHandle = False
    attributes.SECURITY_DESCRIPTOR = (
        win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            sddl, win32security.SDDL_REVISION_1
        )
    )
    return attributes
