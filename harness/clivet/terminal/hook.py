"""The start hook. It tells the ready gate that the session exists, and never disturbs the CLI."""

import os
import sys

if __name__ == "__main__":
    try:
        import _socket  # `socket` takes ten times as long to import, and the CLI waits for us.

        with open(os.environ["CLIVET_READY_TOKEN_FILE"], "rb") as file:
            token = file.read(256)
        connection = _socket.socket()
        connection.settimeout(2)
        connection.connect(("127.0.0.1", int(os.environ["CLIVET_READY_PORT"])))
        connection.sendall(token + b"\n")
        connection.close()
    except (KeyError, OSError, ValueError):
        sys.exit(0)  # Some other session, or one whose gate has closed.
